// Arming, repeating, moving and cancelling timers, and what becomes of their lambdas.
#include "check.hpp"

#include <set>
#include <unordered_set>

static_assert(!std::is_convertible_v<TimerId, OwnerId> && !std::is_convertible_v<OwnerId, TimerId>);
static_assert(!TimerId() && std::is_trivially_copyable_v<TimerId>);

static void lambdas_are_freed_once_on_every_route() {
    {
        Scheduler game = new_game();
        game.schedule("ran", after(0s), tracked("ran"));
        game.schedule("twice", after(100ms).every(100ms).times(2), tracked("twice"));
        game.schedule("left", after(1h).key(0), tracked("left"));
        const TimerId id = game.schedule("cancelled", after(0s), tracked("cancelled"));
        REFUSED(PW_DUPLICATE, game.schedule("refused", after(0s).key(0), tracked("refused")));
        CHECK(game.cancel(id));
        LOGGED("~refused ~cancelled ");
        run(game, 5);
        LOGGED("ran ~ran twice twice ~twice ");
    }
    LOGGED("~left ");
}

static void plain_function() { note("function"); }

static void any_callable_will_do() {
    struct alignas(256) Wide {
        void operator()() const { note(reinterpret_cast<uintptr_t>(this) % 256 == 0 ? "aligned" : "misaligned"); }
    };
    Scheduler game = new_game();
    const std::function<void()> kept = [] { note("kept"); };
    game.schedule("function", after(0s), plain_function);
    game.schedule("kept", after(0s), kept);
    game.schedule("wide", after(0s), Wide());
    game.schedule("generic", after(0s).key(4), [](const auto &fired) { note(std::to_string(fired.key)); });
    run(game, 1);
    kept();
    LOGGED("function kept aligned 4 kept ");
}

static void a_lambda_chooses_its_next_delay() {
    Scheduler game = new_game();
    const TimerId id = game.schedule("steps", after(0s), [&, step = 0](const Fired &fired) mutable -> Again {
        noting(game, game.remaining(fired.id) ? "step" : "ended")();
        if (++step == 1) return 250ms;
        if (step == 2) return Ticks(2);
        if (step == 3) return 0s;
        return std::nullopt;
    });
    run(game, 1);
    CHECK(game.remaining(id)->count == 2);
    run(game, 20);
    LOGGED("step@0 step@3 step@5 step@6 ");
    CHECK(game.size() == 0);

    game.schedule("for ever", after(0s).every(100ms), [&] { return noting(game, "moved")(), 1s; });
    run(game, 21);
    LOGGED("moved@21 moved@31 moved@41 ");
}

static void a_lambda_is_told_of_its_run() {
    Scheduler game = new_game();
    Owner mage = game.add_owner(1), orc = game.add_owner(2), wand = game.add_owner(3);
    std::vector<Fired> runs;
    const Timer timer = after(100ms).every(100ms).beats(5).target(orc).tie(wand).key(9);
    const TimerId id = mage.schedule("drain", timer, [&](const Fired &fired) { runs.push_back(fired); });
    mage.hold();
    run(game, 4);
    mage.release_hold();
    run(game, 9);
    CHECK(runs.size() == 2);
    CHECK(runs[0].id == id && runs[0].owner == mage && runs[0].target == orc && runs[0].tie == wand);
    CHECK(runs[0].key == 9 && runs[0].late == 3 && runs[0].missed == 3 && !runs[0].last);
    CHECK(runs[1].late == 0 && runs[1].missed == 0 && runs[1].last);
}

static void options_reach_the_scheduler() {
    Scheduler game = new_game();
    Owner mob = game.add_owner(1);
    game.schedule("plain", after(0s), noting(game, "plain"));
    game.schedule("urgent", after(0s).urgent(), noting(game, "urgent"));
    for (int i = 0; i < 2; ++i) game.schedule("dealt", after(1s).every(200ms).times(1).spread(), noting(game, "dealt"));
    mob.schedule("rate", after(0s).every(300ms).beats(9).times(2), noting(game, "rate"));
    mob.schedule("delay", after(0s).every(300ms).times(2).fixed_delay(), noting(game, "delay"));
    mob.hold();
    run(game, 4);
    mob.release_hold();
    run(game, 10);
    LOGGED("urgent@0 plain@0 rate@4 delay@4 rate@6 delay@7 dealt@10 dealt@11 ");

    std::set<int64_t> delays;
    for (int i = 0; i < 100; ++i) {
        delays.insert(game.remaining(game.schedule("jitter", after(1s).every(1s).jitter(150ms), [] {}))->count);
    }
    CHECK(delays == std::set<int64_t>{8, 9, 10, 11, 12});
}

static void timers_move() {
    Scheduler game = new_game();
    const TimerId id = game.schedule("door", after(1s).every(1h).key(5), noting(game, "door"));
    CHECK(game.find(5) == id && !game.find(6));
    CHECK(game.delay_by(id, 1s) && game.hasten_by(id, Ticks(5)) && game.remaining(id)->count == 15);
    CHECK(game.reschedule_after(id, 200ms) && game.set_every(id, 300ms, 2) && game.pause(id));
    run(game, 10);
    CHECK(game.resume(id));
    run(game, 10);
    LOGGED("door@12 door@15 ");

    for (const TimerId ended : {id, TimerId()}) {
        CHECK(!game.cancel(ended) && !game.pause(ended) && !game.resume(ended) && !game.remaining(ended));
        CHECK(!game.delay_by(ended, 1s) && !game.hasten_by(ended, 1s) && !game.reschedule_after(ended, 1s));
        CHECK(!game.set_every(ended, 1s));
    }
}

static void ids_compare_and_hash() {
    Scheduler first = new_game(), second = new_game();
    std::set<TimerId> ordered;
    std::unordered_set<TimerId> hashed;
    std::set<size_t> low_bytes;
    for (int i = 0; i < 400; ++i) {
        Scheduler &game = i % 2 ? first : second;
        const TimerId id = game.schedule("id", after(1s), [] {});
        game.cancel(id); // So the next one has the same slot.
        CHECK(id && TimerId(id.native()) == id && ordered.insert(id).second && hashed.insert(id).second);
        low_bytes.insert(std::hash<TimerId>()(id) % 256);
    }
    const TimerId low = *ordered.begin(), high = *ordered.rbegin();
    CHECK(low < high && low <= high && high > low && high >= low && low != high && !(high < low) && !(low < low));
    CHECK(hashed.count(low) == 1 && low_bytes.size() > 128);
    const Owner owner = first.add_owner(1);
    CHECK(std::unordered_set<OwnerId>{owner, owner.id(), OwnerId()}.size() == 2);
}

static void mistakes_throw() {
    Scheduler game = new_game(), other = new_game();
    const Owner orc = game.add_owner(1);
    const auto nothing = [] {};
    REFUSED(PW_OUT_OF_RANGE, Scheduler(0));
    REFUSED(PW_NULL_ARGUMENT, game.schedule(nullptr, after(1s), nothing));
    REFUSED(PW_NULL_ARGUMENT, game.schedule("null", after(1s), static_cast<void (*)()>(nullptr)));
    REFUSED(PW_OUT_OF_RANGE, game.schedule(std::string(256, 'k').c_str(), after(1s), nothing));
    REFUSED(PW_ZERO_INTERVAL, game.schedule("zero", after(1s).every(0s), nothing));
    REFUSED(PW_ZERO_INTERVAL, game.schedule("never", after(1s).every(1s).times(0), nothing));
    REFUSED(PW_ZERO_INTERVAL, game.schedule("once", after(1s).beats(2), nothing));
    REFUSED(PW_OUT_OF_RANGE, game.schedule("wide", after(1s).every(1s).jitter(Ticks(1LL << 32)), nothing));
    REFUSED(PW_TARGET_WITHOUT_OWNER, game.schedule("aimed", after(1s).target(orc), nothing));
    REFUSED(PW_INVALID_ID, game.cancel(other.schedule("foreign", after(1s), nothing)));
    CHECK(game.size() == 0);

    game.schedule("nested", after(0s), [&] { REFUSED(PW_IN_CALLBACK, game.tick()); });
    CHECK(game.tick().ran == 1);
    try {
        game.schedule("cleave", after(1s).target(orc), nothing);
    } catch (const std::exception &error) {
        note(error.what());
    }
    LOGGED(std::string("cleave: ") + pw_status_message(PW_TARGET_WITHOUT_OWNER) + ' ');
}

int main() {
    lambdas_are_freed_once_on_every_route();
    any_callable_will_do();
    a_lambda_chooses_its_next_delay();
    a_lambda_is_told_of_its_run();
    options_reach_the_scheduler();
    timers_move();
    ids_compare_and_hash();
    mistakes_throw();
}
