// Runs a lambda, and throws from another: C++ must still unwind with Rust's runtime linked in.
#undef NDEBUG
#include <cassert>
#include <pulsewheel.hpp>

int main() {
    using namespace std::chrono_literals;

    std::string happened;
    pulsewheel::Scheduler game(10);
    game.set_exception_handler([&](std::string_view kind, const std::exception_ptr &) { happened += kind; });
    game.schedule("bell", pulsewheel::after(200ms), [&] { happened += ", then a toll"; });
    game.schedule("a fumble", pulsewheel::after(100ms), [] { throw std::runtime_error("dropped"); });

    for (int tick = 0; tick < 5; tick++) game.tick();
    assert(happened == "a fumble, then a toll");
}
