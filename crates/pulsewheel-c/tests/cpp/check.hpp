// What the C++ tests share. All that happens goes in one log.
#pragma once

#include <pulsewheel.hpp>

#include <cstdio>
#include <cstdlib>
#include <string>

using namespace pulsewheel;
using namespace std::chrono_literals;

#define CHECK(...) ((__VA_ARGS__) ? void() : fail(__FILE__, __LINE__, #__VA_ARGS__))
#define REFUSED(status, ...) CHECK(status_of([&] { static_cast<void>(__VA_ARGS__); }) == status)
#define LOGGED(text) (logged == (text) ? logged.clear() : fail(__FILE__, __LINE__, "logged \"" + logged + '"'))

inline std::string logged;

[[noreturn]] inline void fail(const char *file, int line, const std::string &what) {
    std::fprintf(stderr, "%s:%d: %s\n", file, line, what.c_str());
    std::_Exit(EXIT_FAILURE);
}

template <class Call> pw_status status_of(Call call) {
    try {
        call();
        return PW_OK;
    } catch (const Error &error) {
        return error.status();
    }
}

inline void note(std::string_view what) { logged.append(what).push_back(' '); }

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

// It has no limit of time, as valgrind is slow. An exception is logged as "kind!", so none goes unseen.
inline Scheduler new_game(uint32_t rate = 10) {
    Scheduler game(rate, {{PW_TIME_BUDGET_US, 0}});
    game.set_exception_handler([](std::string_view kind, std::exception_ptr) { note(std::string(kind) + '!'); });
    return game;
}

inline void run(Scheduler &game, int ticks) {
    while (ticks-- > 0) game.tick();
    CHECK(pw_check_invariants(game.native()) == PW_OK);
}

// A callback that logs "name@tick".
inline auto noting(Scheduler &game, std::string name) {
    return [&game, name] { note(name + '@' + std::to_string(game.now())); };
}

// A move-only capture that does something when it is destroyed.
template <class Action> auto on_destruction(Action action) {
    const auto finish = [](Action *last) {
        (*last)();
        delete last;
    };
    return std::unique_ptr<Action, void (*)(Action *)>(new Action(std::move(action)), finish);
}

// A move-only callback that logs "name" when it runs, and "~name" when it is destroyed.
inline auto tracked(std::string name) {
    return [name, witness = on_destruction([name] { note('~' + name); })] { note(name); };
}
