// Trees of owners, pauses, holds and time scales.
#include "check.hpp"

static void a_stun_stops_time_and_a_cast_does_not() {
    Scheduler game = new_game();
    Owner wolf = game.add_owner(1), actions = wolf.add_child(1), phase = actions.add_child(1);
    phase.schedule("bite", after(200ms), noting(game, "bite"));
    wolf.schedule("stun", after(500ms).holding(actions).pausing(actions), noting(game, "stun"));
    CHECK(phase.paused() && !phase.held() && !wolf.paused());
    run(game, 10);
    LOGGED("stun@5 bite@7 ");

    phase.schedule("bite", after(200ms), noting(game, "bite"));
    wolf.schedule("cast", after(500ms).holding(actions), noting(game, "cast"));
    CHECK(phase.held() && !phase.paused());
    run(game, 10);
    LOGGED("cast@15 bite@16 ");

    const TimerId cast = wolf.schedule("cast", after(1h).holding(actions), [] {});
    CHECK(game.cancel(cast) && !phase.held());
    wolf.schedule("tied", after(1h).holding(actions).tie(actions), [] {});
    CHECK(!phase.held());
    REFUSED(PW_STOPS_ITSELF, phase.schedule("stuck", after(1s).pausing(actions), [] {}));
}

static void an_owners_time_bends() {
    Scheduler game = new_game();
    Owner mob = game.add_owner(1);
    const TimerId id = mob.schedule("swing", after(1s), noting(game, "swing"));
    mob.delay_by(2s);
    mob.elapse(1700ms);
    mob.pause();
    run(game, 5);
    CHECK(game.remaining(id)->count == 13);
    mob.resume();
    mob.set_time_scale(1.3);
    run(game, 20);
    LOGGED("swing@15 ");
    for (const double factor : {0.0, -1.0, 1300.0, std::nan("")}) REFUSED(PW_OUT_OF_RANGE, mob.set_time_scale(factor));
}

static void owners_change_parents() {
    Scheduler game = new_game();
    Owner dungeon = game.add_owner(1), player = game.add_owner(2);
    dungeon.pause();
    player.set_parent(dungeon);
    CHECK(player.paused());
    REFUSED(PW_BAD_PARENT, dungeon.set_parent(player));
    player.clear_parent();
    dungeon.reset();
    CHECK(player.alive() && !player.paused());
}

static void timers_are_found_and_cancelled_by_owner() {
    Scheduler game = new_game();
    Owner mage = game.add_owner(1), spells = mage.add_child(1), orc = game.add_owner(2);
    const TimerId regen = mage.schedule("regen", after(1s).key(0), tracked("regen"));
    spells.schedule("ward", after(1s), tracked("ward"));
    spells.schedule("bolt", after(1s).target(orc), tracked("bolt"));
    CHECK(mage.find(0) == regen && !orc.find(0) && !game.find(0));
    orc.cancel_aimed_at();
    mage.cancel_owned("ward");
    LOGGED("~bolt ~ward ");
    spells.schedule("curse", after(1s).target(orc), tracked("curse"));
    orc.reset();
    mage.cancel_owned();
    LOGGED("~curse ~regen ");
    CHECK(spells.alive());
}

static void owners_from_c_are_adopted() {
    Scheduler game = new_game();
    pw_owner made{};
    CHECK(pw_add_owner(game.native(), 1, &made) == PW_OK);
    {
        Owner adopted = game.adopt(made);
        CHECK(adopted.id() == OwnerId(made));
        adopted.schedule("bite", after(1s), tracked("bite"));
    }
    LOGGED("~bite ");
    REFUSED(PW_DEAD_OWNER, game.adopt(made));
}

int main() {
    a_stun_stops_time_and_a_cast_does_not();
    an_owners_time_bends();
    owners_change_parents();
    timers_are_found_and_cancelled_by_owner();
    owners_from_c_are_adopted();
}
