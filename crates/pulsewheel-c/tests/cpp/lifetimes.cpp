// Schedulers and Owners may be moved and destroyed in any order, and from anywhere.
#include "check.hpp"

#include <algorithm>
#include <array>

static_assert(std::is_convertible_v<Owner &, OwnerId> && !std::is_convertible_v<Owner, OwnerId>);
static_assert(!std::is_copy_constructible_v<Owner> && !std::is_copy_constructible_v<Scheduler>);
static_assert(std::is_nothrow_move_constructible_v<Owner> && std::is_nothrow_move_assignable_v<Owner>);
static_assert(std::is_nothrow_move_constructible_v<Scheduler> && std::is_nothrow_move_assignable_v<Scheduler>);

enum class Place { Outside, Callback, Capture, Sweep };

// A scheduler, a boss, its phase and an add, destroyed in this order and in this place.
static void destroy_in_order(const std::array<int, 4> &order, Place place) {
    auto game = std::make_unique<Scheduler>(new_game());
    std::array<std::unique_ptr<Owner>, 3> owners;
    owners[0] = std::make_unique<Owner>(game->add_owner(1));
    owners[1] = std::make_unique<Owner>(owners[0]->add_child(1));
    owners[2] = std::make_unique<Owner>(game->add_owner(2));
    owners[2]->set_parent(*owners[0]);
    std::array<int, 3> freed{};
    for (size_t i = 0; i < 3; ++i) {
        owners[i]->schedule("late", after(100ms), [witness = on_destruction([&freed, i] { ++freed[i]; })] {
            note("ran too late");
        });
    }
    const auto destroy_all = [&] {
        for (const int which : order) which == 3 ? game.reset() : owners[static_cast<size_t>(which)].reset();
        note("destroyed");
    };
    if (place == Place::Outside) destroy_all();
    if (place == Place::Callback) owners[1]->schedule("callback", after(0s), destroy_all);
    if (place == Place::Capture) owners[1]->schedule("capture", after(0s), [last = on_destruction(destroy_all)] {});
    if (place == Place::Sweep) game->add_sweep("sweep", Ticks(1), destroy_all);
    if (game) game->tick();
    LOGGED("destroyed ");
    CHECK(freed == std::array<int, 3>{1, 1, 1});
}

static void every_order_works() {
    for (const Place place : {Place::Outside, Place::Callback, Place::Capture, Place::Sweep}) {
        std::array<int, 4> order{0, 1, 2, 3};
        do destroy_in_order(order, place);
        while (std::next_permutation(order.begin(), order.end()));
    }
}

static void an_owner_outlives_its_scheduler() {
    Owner mob;
    {
        Scheduler game = new_game();
        mob = game.add_owner(1);
        mob.schedule("bite", after(1s).key(1), tracked("bite"));
    }
    LOGGED("~bite ");
    CHECK(!mob.alive() && !mob.paused() && !mob.find(1));
    mob.cancel_owned();
    REFUSED(PW_CLOSED, mob.pause());
    REFUSED(PW_CLOSED, mob.add_child(1));
    REFUSED(PW_CLOSED, mob.schedule("late", after(1s), tracked("late")));
    LOGGED("~late ");
}

static void a_running_lambda_outlives_its_owner() {
    Scheduler game = new_game();
    auto mob = std::make_unique<Owner>(game.add_owner(1));
    mob->schedule("die", after(0s).every(100ms), [&, farewell = tracked("die")] {
        mob.reset();
        farewell();
        return 100ms;
    });
    mob->schedule("bite", after(0s), tracked("bite"));
    run(game, 5);
    LOGGED("~bite die ~die ");
}

static void a_lambda_may_hold_its_own_owner() {
    for (const int route : {0, 1, 2}) {
        {
            Scheduler game = new_game();
            auto mob = std::make_shared<Owner>(game.add_owner(1));
            Owner &borrowed = *mob;
            mob->schedule("bite", after(1s), tracked("bite"));
            borrowed.schedule("despawn", after(0s), [last = std::move(mob)] {});
            if (route == 0) run(game, 1);
            if (route == 1) borrowed.cancel_owned("despawn");
            CHECK(game.size() == (route == 2 ? 2 : 0));
        }
        LOGGED("~bite ");
    }
}

// The captures of an entity's timers may touch the entity as they go, even if another capture destroys the entity.
static void an_owners_lambdas_go_before_it_does() {
    struct Mob {
        int auras = 1;
        Owner owner;
    };
    for (const int route : {0, 1, 2}) {
        Scheduler game = new_game();
        Owner zone = game.add_owner(1);
        auto mob = std::make_unique<Mob>();
        Mob &borrowed = *mob;
        mob->owner = game.add_owner(2);
        mob->owner.set_parent(zone);
        zone.schedule("despawn", after(1s), [last = std::move(mob)] {});
        const auto fade = [&borrowed] { note(std::to_string(--borrowed.auras)); };
        borrowed.owner.schedule("aura", after(2s), [aura = on_destruction(fade)] {});
        if (route == 0) zone.reset();
        if (route == 1) zone.cancel_owned();
        if (route == 2) game = new_game();
        LOGGED("0 ");
    }
}

static void a_child_outlives_its_parent() {
    Scheduler game = new_game();
    Owner boss = game.add_owner(1), phase = boss.add_child(1), add = game.add_owner(2);
    add.set_parent(boss);
    phase.schedule("cleave", after(1s), tracked("cleave"));
    boss.reset();
    LOGGED("~cleave ");
    CHECK(!boss.alive() && !phase.alive() && !add.alive() && !phase.find(1));
    REFUSED(PW_DEAD_OWNER, phase.schedule("late", after(1s), [] {}));

    // The stale ones must not take their successors with them.
    Owner new_boss = game.add_owner(1), new_phase = new_boss.add_child(1), new_add = game.add_owner(2);
    phase.reset();
    add.reset();
    CHECK(new_phase.alive() && new_add.alive());
}

static void one_key_has_one_owner() {
    Scheduler game = new_game();
    Owner first = game.add_owner(7), phase = first.add_child(1);
    REFUSED(PW_DUPLICATE, game.add_owner(7));
    REFUSED(PW_DUPLICATE, first.add_child(1));
    CHECK(first.alive() && phase.alive());
    const OwnerId old = first;
    first.reset();
    CHECK(game.add_owner(7).id() != old);
}

static void owners_move() {
    Scheduler game = new_game();
    std::vector<Owner> mobs;
    for (uint64_t key = 0; key < 9; ++key) {
        mobs.emplace_back(game.add_owner(key)).schedule("idle", after(1s), [] {});
    }
    mobs.erase(mobs.begin());
    CHECK(game.size() == 8);

    Owner taken = std::move(mobs[0]), &alias = taken;
    taken = std::move(alias);
    CHECK(taken.alive() && !mobs[0].alive() && !mobs[0].id() && game.size() == 8);
    REFUSED(PW_DEAD_OWNER, mobs[0].schedule("ownerless", after(1s), [] {}));
    REFUSED(PW_DEAD_OWNER, after(1s).target(mobs[0]));
    REFUSED(PW_DEAD_OWNER, after(1s).holding(mobs[0]));
    REFUSED(PW_DEAD_OWNER, taken.set_parent(mobs[0]));
}

static void schedulers_move() {
    Scheduler first = new_game(), second = new_game();
    Owner mob = first.add_owner(1);
    mob.schedule("kept", after(0s), tracked("kept"));
    second.schedule("dropped", after(0s), tracked("dropped"));
    second = std::move(first);
    Scheduler &alias = second;
    second = std::move(alias);
    run(second, 1);
    LOGGED("~dropped kept ~kept ");
    CHECK(mob.alive() && !first.native());
    REFUSED(PW_CLOSED, first.tick());
}

static void nothing_runs_once_the_scheduler_has_gone() {
    auto game = std::make_unique<Scheduler>(new_game());
    Owner mob = game->add_owner(1);
    game->schedule("unload", after(0s), [&] {
        game.reset();
        CHECK(!mob.alive());
        REFUSED(PW_CLOSED, mob.schedule("late", after(0s), [] {}));
    });
    game->schedule("next", after(0s), tracked("next"));
    game->add_sweep("sweep", Ticks(1), tracked("sweep"));
    game->tick();
    LOGGED("~next ~sweep ");
}

static void captures_may_call_a_scheduler_that_is_going() {
    {
        Scheduler game = new_game();
        const TimerId id = game.schedule("door", after(1s), [] {});
        const auto tidy = [&game, id] {
            game.cancel(id);
            REFUSED(PW_CLOSED, game.schedule("late", after(1s), [] {}));
            note("tidied");
        };
        game.schedule("timer", after(1s), [last = on_destruction(tidy)] {});
        game.add_sweep("sweep", 1s, [last = on_destruction(tidy), owner = game.add_owner(1)] {});
        game.set_log([owner = std::make_shared<Owner>(game.add_owner(2))](pw_log_level, std::string_view) {});
    }
    LOGGED("tidied tidied ");
}

static void spans_and_rosters_outlive_their_scheduler() {
    auto game = std::make_unique<Scheduler>(new_game());
    const Span span = game->span("shutdown");
    const auto roster = game->add_roster<int>("roster", 1s, [](int) {});
    const Owner mob = game->add_owner(1);
    int entity = 0;
    game.reset();
    roster.leave(mob);
    REFUSED(PW_CLOSED, roster.join(mob, entity));
}

int main() {
    every_order_works();
    an_owner_outlives_its_scheduler();
    a_running_lambda_outlives_its_owner();
    a_lambda_may_hold_its_own_owner();
    an_owners_lambdas_go_before_it_does();
    a_child_outlives_its_parent();
    one_key_has_one_owner();
    owners_move();
    schedulers_move();
    nothing_runs_once_the_scheduler_has_gone();
    captures_may_call_a_scheduler_that_is_going();
    spans_and_rosters_outlive_their_scheduler();
}
