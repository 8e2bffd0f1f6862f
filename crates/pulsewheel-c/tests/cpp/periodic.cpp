// Jobs, sweeps and rosters.
#include "check.hpp"

static void a_job_says_when_it_runs_next() {
    Scheduler game = new_game();
    game.add_job("backup", 100ms, 1s, [&, call = size_t(0)]() mutable {
        noting(game, "backup")();
        const Outcome outcomes[] = {Outcome::continue_after(Ticks(1)), Outcome::retry_after(200ms), Outcome::done(),
                                    Outcome::next_after(300ms), Outcome::stop()};
        return outcomes[call++];
    });
    run(game, 40);
    LOGGED("backup@1 backup@2 backup@4 backup@11 backup@14 ");
}

static void a_job_that_is_added_again_takes_the_new_lambda() {
    {
        Scheduler game = new_game();
        game.add_job("save", 0s, 1s, tracked("old"));
        game.add_job("save", 0s, 1s, tracked("new"));
        REFUSED(PW_DUPLICATE, game.add_job("save", 0s, 2s, tracked("refused")));
        LOGGED("~old ~refused ");
        run(game, 11);
        game.set_job_enabled("save", false);
        run(game, 20);
        LOGGED("new new ");
        REFUSED(PW_NOT_FOUND, game.set_job_enabled("unknown", true));
    }
    LOGGED("~new ");
}

static void a_running_job_cannot_be_replaced() {
    Scheduler game = new_game();
    game.add_job("save", 0s, 1s, [&] { REFUSED(PW_IN_CALLBACK, game.add_job("save", 0s, 1s, tracked("new"))); });
    run(game, 1);
    LOGGED("~new ");
}

static void sweeps_keep_their_period() {
    {
        Scheduler game = new_game();
        game.add_sweep("weather", 1s, noting(game, "weather"), 3);
        game.add_sweep("zones", 2s, tracked("zones"), 19);
        game.add_job("zones", 1h, 1h, [] {}); // A job's name is not a sweep's.
        REFUSED(PW_DUPLICATE, game.add_sweep("zones", 2s, tracked("refused")));
        REFUSED(PW_ZERO_INTERVAL, game.add_sweep("never", 0s, [] {}));
        run(game, 20);
        LOGGED("~refused weather@3 weather@13 zones ");
    }
    LOGGED("~zones ");
}

struct Mob {
    Owner owner;
    int visits = 0;
};

static void a_roster_visits_each_member_once_a_period() {
    {
        Scheduler game = new_game();
        int visits = 0;
        const auto roster = game.add_roster<Mob>("wander", 1s, [&, witness = tracked("wander")](Mob &mob) {
            ++mob.visits;
            ++visits;
        });
        std::vector<Mob> mobs(50);
        for (size_t i = 0; i < mobs.size(); ++i) roster.join(mobs[i].owner = game.add_owner(i), mobs[i]);
        run(game, 1);
        CHECK(visits == 5);
        run(game, 9);
        mobs[1].owner.reset();
        for (const size_t i : {0u, 0u, 1u}) roster.leave(mobs[i].owner);
        mobs.pop_back();
        run(game, 10);
        for (size_t i = 0; i < mobs.size(); ++i) CHECK(mobs[i].visits == (i < 2 ? 1 : 2));
    }
    LOGGED("~wander ");
}

static void a_visit_may_destroy_members() {
    Scheduler game = new_game();
    std::vector<Mob> mobs(3);
    const auto roster = game.add_roster<const Mob>("purge", Ticks(1), [&](const Mob &) {
        mobs.clear();
        note("purged");
    });
    for (size_t i = 0; i < mobs.size(); ++i) roster.join(mobs[i].owner = game.add_owner(i), mobs[i]);
    run(game, 3);
    LOGGED("purged ");
}

int main() {
    a_job_says_when_it_runs_next();
    a_job_that_is_added_again_takes_the_new_lambda();
    a_running_job_cannot_be_replaced();
    sweeps_keep_their_period();
    a_roster_visits_each_member_once_a_period();
    a_visit_may_destroy_members();
}
