// Spans, descriptions, the log, pacing, the console, and the way out to the C API.
#include "check.hpp"

#include <thread>

static_assert(!std::is_move_constructible_v<Span>);

// At 1,000 ticks a second, this overflows a pulse on any machine.
static void stall() { std::this_thread::sleep_for(20ms); }

static void a_span_ends_with_its_scope() {
    Scheduler game = new_game();
    REFUSED(PW_NULL_ARGUMENT, game.span(nullptr));
    game.schedule("script", after(0s), [&] {
        const Span span = game.span("pathfinding");
        throw 7;
    });
    {
        const Span input = game.span("input");
        const Span parse = game.span("parse");
    }
    CHECK(pw_end_span(game.native()) == PW_NO_SPAN);
    run(game, 1);
    LOGGED("script! ");
    for (const char *name : {"input", "parse", "pathfinding"}) {
        pw_timing timing{};
        CHECK(pw_get_timing(game.native(), PW_OF_SPAN, name, &timing) == PW_OK && timing.calls == 1);
    }
}

static void a_slow_pulse_is_logged_and_described() {
    Scheduler game = new_game(1000);
    std::string warnings;
    game.set_log([&](pw_log_level level, std::string_view line) {
        if (level == PW_LOG_WARNING) warnings += line;
    });
    game.add_sweep("weather", Ticks(1), stall);
    run(game, 1);
    CHECK(contains(warnings, "weather") && contains(game.describe(PW_SLOW_PULSES), "weather"));
}

static void a_log_may_throw() {
    Scheduler game = new_game(1000);
    game.set_log([](pw_log_level, std::string_view) { throw 7; });
    game.add_sweep("weather", Ticks(1), stall);
    run(game, 1);
    CHECK(contains(std::exchange(logged, ""), "log! "));
}

static void a_log_may_destroy_its_scheduler() {
    auto game = std::make_unique<Scheduler>(new_game(1000));
    game->set_log([&](pw_log_level, std::string_view) { game.reset(); });
    game->add_sweep("weather", Ticks(1), stall);
    game->schedule("left", after(1h), tracked("left"));
    game->tick();
    LOGGED("~left ");
}

static void timers_are_described() {
    Scheduler game = new_game();
    Owner boss = game.add_owner(1);
    boss.schedule("cleave", after(3500ms), [] {});
    game.schedule("sunrise", after(1h), [] {});
    const std::string all = game.describe_timers(10), owned = game.describe_timers(10, boss);
    CHECK(contains(all, "sunrise") && contains(owned, "in 3.5 s") && !contains(owned, "sunrise"));
    CHECK(!contains(game.describe_timers(10, {}, "sunrise"), "cleave"));
}

static void ticks_are_owed_after_a_stall() {
    Scheduler game(1000, {{PW_MAX_OWED, 3}});
    CHECK(game.pace().owed == 1);
    game.tick();
    stall();
    const pw_pacing pacing = game.pace();
    CHECK(pacing.owed == 3 && pacing.wait_ms == 0);
}

static void the_console_starts_or_says_why_not() {
    Scheduler first = new_game(), second = new_game();
    pw_console_config settings{};
    settings.address = "127.0.0.1:0";
    const std::string url = first.start_console(settings), scheme = "http://";
    CHECK(url.rfind(scheme + "127.0.0.1:", 0) == 0);

    const std::string taken = url.substr(scheme.size(), url.find('/', scheme.size()) - scheme.size());
    settings.address = taken.c_str();
    try {
        note(second.start_console(settings));
    } catch (const Error &error) {
        CHECK(error.status() == PW_SYSTEM && contains(error.what(), taken));
    }
    LOGGED("");
}

static void a_save_has_the_timers_of_c_and_leaves_lambdas_out() {
    pw_codec codec{};
    codec.kind = "respawn";
    codec.callback = [](pw_scheduler *, void *) -> int64_t { return note("respawn"), 0; };
    Scheduler before = new_game(), later = new_game();
    CHECK(pw_add_codec(before.native(), &codec) == PW_OK && pw_add_codec(later.native(), &codec) == PW_OK);

    Owner boss = before.add_owner(7);
    pw_timer timer{};
    timer.kind = codec.kind;
    timer.callback = codec.callback;
    timer.owner = boss.native();
    CHECK(pw_schedule(before.native(), &timer, nullptr) == PW_OK);
    boss.schedule(codec.kind, after(0s), [] { note("lambda"); });

    pw_saved saved{};
    pw_owner restored{};
    CHECK(pw_save(before.native(), &saved) == PW_OK && saved.timers == 1 && saved.left_out == 1);
    CHECK(pw_restore(later.native(), saved.bytes, saved.length, nullptr) == PW_OK);
    CHECK(pw_find_owner(later.native(), 7, &restored) == PW_OK);
    const Owner adopted = later.adopt(restored);
    run(later, 1);
    LOGGED("respawn ");
}

int main() {
    a_span_ends_with_its_scope();
    a_slow_pulse_is_logged_and_described();
    a_log_may_throw();
    a_log_may_destroy_its_scheduler();
    timers_are_described();
    ticks_are_owed_after_a_stall();
    the_console_starts_or_says_why_not();
    a_save_has_the_timers_of_c_and_leaves_lambdas_out();
}
