// An exception that leaves a callback is reported, and the tick goes on.
#include "check.hpp"

#include <unistd.h>

[[noreturn]] static void fizzle() { throw std::runtime_error("no mana"); }

template <class Work> static std::string stderr_of(Work work) {
    std::FILE *file = std::tmpfile();
    const int original = dup(STDERR_FILENO);
    CHECK(file && original >= 0 && dup2(fileno(file), STDERR_FILENO) >= 0);
    work();
    CHECK(dup2(original, STDERR_FILENO) >= 0 && close(original) == 0);
    std::string text(1024, '\0');
    std::rewind(file);
    text.resize(std::fread(text.data(), 1, text.size(), file));
    std::fclose(file);
    return text;
}

static void a_one_shot_ends_and_a_repeat_goes_on() {
    Scheduler game = new_game();
    game.schedule("once", after(0s), [witness = tracked("once")]() -> Again { fizzle(); });
    game.schedule("repeat", after(0s).every(100ms).times(2), [] { throw 7; });
    game.schedule("negative", after(0s), [] { return -1s; });
    game.schedule("next", after(0s), noting(game, "next"));
    run(game, 5);
    LOGGED("once! ~once repeat! negative! next@0 repeat! ");
    CHECK(game.size() == 0);
}

static void the_kind_is_known_after_the_timer_has_gone() {
    Scheduler game = new_game();
    Owner mob = game.add_owner(1);
    mob.schedule(std::string("a kind that was a temporary").c_str(), after(0s), [&] {
        mob.reset();
        fizzle();
    });
    run(game, 1);
    LOGGED("a kind that was a temporary! ");
}

static void a_cast_that_throws_still_ends() {
    Scheduler game = new_game();
    Owner boss = game.add_owner(1), actions = boss.add_child(1);
    boss.schedule("cast", after(0s).holding(actions), fizzle);
    run(game, 1);
    LOGGED("cast! ");
    CHECK(!actions.held());
}

static void jobs_sweeps_and_rosters_go_on() {
    Scheduler game = new_game();
    int entity = 0;
    game.add_job("job", 0s, 200ms, fizzle);
    run(game, 3);
    LOGGED("job! job! ");
    CHECK(contains(game.describe(PW_JOBS), "failures 2"));

    game = new_game();
    game.add_sweep("sweep", Ticks(1), fizzle);
    run(game, 2);
    LOGGED("sweep! sweep! ");

    game = new_game();
    const Owner members[] = {game.add_owner(1), game.add_owner(2)};
    const auto roster = game.add_roster<int>("roster", Ticks(1), [](int) { fizzle(); });
    for (const Owner &member : members) roster.join(member, entity);
    run(game, 1);
    LOGGED("roster! roster! ");
}

static void the_handler_gets_the_exception_and_may_stop_the_timer() {
    Scheduler game = new_game();
    game.set_exception_handler([&](std::string_view, std::exception_ptr exception) {
        try {
            std::rethrow_exception(exception);
        } catch (int number) {
            note(std::to_string(number));
        }
        pw_fired fired{};
        CHECK(pw_current(game.native(), &fired) == PW_OK && game.cancel(TimerId(fired.id)));
    });
    game.schedule("repeat", after(0s).every(100ms), [] { throw 7; });
    run(game, 5);
    LOGGED("7 ");
}

static void reports_fall_back_to_the_log_and_then_stderr() {
    Scheduler game = new_game();
    const auto fail_once = [&] {
        game.schedule("bolt", after(0s), fizzle);
        game.tick();
    };
    game.set_log([](pw_log_level level, std::string_view line) {
        if (level == PW_LOG_ERROR) note(line);
    });
    fail_once();
    LOGGED("bolt! ");

    game.set_exception_handler(nullptr);
    game.schedule("odd", after(0s), [] { throw 7; });
    fail_once();
    LOGGED("odd threw: something that is not a std::exception bolt threw: no mana ");

    game.set_log(nullptr);
    CHECK(contains(stderr_of(fail_once), "pulsewheel: bolt threw: no mana\n"));

    game.set_exception_handler([](std::string_view, std::exception_ptr) { throw std::logic_error("disk full"); });
    const std::string both = stderr_of(fail_once);
    CHECK(contains(both, "threw: disk full\n") && contains(both, "bolt threw: no mana\n"));
}

static void a_handler_may_replace_itself() {
    Scheduler game = new_game();
    game.set_exception_handler([&, text = std::string(40, 'x')](std::string_view, std::exception_ptr) {
        game.set_exception_handler([](std::string_view, std::exception_ptr) { note("second"); });
        note(text.substr(39));
    });
    game.schedule("repeat", after(0s).every(100ms), fizzle);
    run(game, 2);
    LOGGED("x second ");
}

static void a_lambda_that_throws_as_it_is_moved_leaves_no_timer() {
    struct Brittle {
        explicit Brittle(int moves) : moves_left(moves) {}
        Brittle(Brittle &&other) : moves_left(other.moves_left - 1) {
            if (moves_left < 0) throw Error(PW_FULL);
        }
        void operator()() const {}
        int moves_left;
    };
    Scheduler game = new_game();
    int moves = 0;
    while (status_of([&] { game.schedule("brittle", after(0s), Brittle(moves)); }) == PW_FULL) ++moves;
    CHECK(moves > 0 && game.size() == 1);
}

int main() {
    a_one_shot_ends_and_a_repeat_goes_on();
    the_kind_is_known_after_the_timer_has_gone();
    a_cast_that_throws_still_ends();
    jobs_sweeps_and_rosters_go_on();
    the_handler_gets_the_exception_and_may_stop_the_timer();
    reports_fall_back_to_the_log_and_then_stderr();
    a_handler_may_replace_itself();
    a_lambda_that_throws_as_it_is_moved_leaves_no_timer();
}
