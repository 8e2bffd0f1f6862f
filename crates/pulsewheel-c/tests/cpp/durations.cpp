// Turning lengths of time into ticks.
#include "check.hpp"

#include <random>

using std::chrono::duration;

static_assert(!std::is_convertible_v<int, Duration> && !std::is_convertible_v<double, Duration>);

static void round_up() {
    const Scheduler game(20);
    constexpr Duration constant = std::chrono::seconds(8);
    CHECK(game.ticks(constant) == 160 && game.ticks(Ticks(7)) == 7 && game.ticks(24h) == 1'728'000);
    CHECK(game.ticks(0s) == 0 && game.ticks(1ns) == 1 && game.ticks(50ms) == 1 && game.ticks(50ms + 1ns) == 2);
    CHECK(game.ticks(duration<uint8_t, std::ratio<1, 3>>(255)) == 1700);
    CHECK(Scheduler(3).ticks(333ms) == 1 && Scheduler(3).ticks(334ms) == 2);
}

template <class Period> static void agree_with_wide_arithmetic(const Scheduler &game, uint32_t rate) {
    __extension__ using Wide = unsigned __int128;
    std::mt19937_64 random(rate);
    for (unsigned round = 0; round < 640; ++round) {
        const duration<uint64_t, Period> length(round < 64 ? UINT64_MAX >> round : random() >> round % 64);
        const Wide expected = (Wide(length.count()) * Period::num * rate + Period::den - 1) / Period::den;
        if (expected > INT64_MAX) {
            REFUSED(PW_TOO_FAR, game.ticks(length));
        } else {
            CHECK(game.ticks(length) == static_cast<int64_t>(expected));
        }
    }
}

static void are_exact_at_any_size() {
    for (const uint32_t rate : {1u, 3u, 60u, 997u, 1000u}) {
        const Scheduler game(rate);
        agree_with_wide_arithmetic<std::femto>(game, rate);
        agree_with_wide_arithmetic<std::nano>(game, rate);
        agree_with_wide_arithmetic<std::milli>(game, rate);
        agree_with_wide_arithmetic<std::ratio<1>>(game, rate);
        agree_with_wide_arithmetic<std::ratio<1001, 30'000>>(game, rate);
        agree_with_wide_arithmetic<std::ratio<7, 3>>(game, rate);
        agree_with_wide_arithmetic<std::ratio<3600>>(game, rate);
    }
}

static void forgive_what_floats_cannot_hold() {
    const Scheduler game(10);
    for (int tenths = 0; tenths < 2000; ++tenths) {
        CHECK(game.ticks(duration<double>(tenths / 10.0)) == tenths);
        CHECK(game.ticks(duration<float>(static_cast<float>(tenths) / 10)) == tenths);
        CHECK(game.ticks(duration<double>(tenths / 10.0 + 1e-9)) == tenths + 1);
    }
    CHECK(game.ticks(0.1s) == 1 && game.ticks(duration<double>(0.1 + 0.2)) == 3 && game.ticks(1.5min) == 900);
    CHECK(game.ticks(100.001ms) == 2 && game.ticks(0.19s) == 2 && game.ticks(1e-300s) == 1 && game.ticks(-0.0s) == 0);
}

static void refuse_nonsense() {
    using Limits = std::numeric_limits<double>;
    const Scheduler game(1000);
    REFUSED(PW_NEGATIVE_DELAY, game.ticks(-1ns));
    REFUSED(PW_NEGATIVE_DELAY, game.ticks(-1e-30s));
    REFUSED(PW_NEGATIVE_DELAY, game.ticks(Ticks(-1)));
    REFUSED(PW_NEGATIVE_DELAY, game.ticks(std::chrono::hours::min()));
    REFUSED(PW_TOO_FAR, game.ticks(std::chrono::seconds::max()));
    REFUSED(PW_TOO_FAR, game.ticks(1e16s));
    REFUSED(PW_TOO_FAR, game.ticks(duration<double>(Limits::infinity())));
    REFUSED(PW_OUT_OF_RANGE, game.ticks(duration<double>(Limits::quiet_NaN())));
    CHECK(game.ticks(std::chrono::milliseconds::max()) == INT64_MAX);
}

int main() {
    round_up();
    are_exact_at_any_size();
    forgive_what_floats_cannot_hold();
    refuse_nonsense();
}
