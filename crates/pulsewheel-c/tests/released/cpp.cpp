// The header as C++17, with the static library, and a payload that has a destructor of its own.
#include <pulsewheel.h>

#include <functional>
#include <memory>

int main() {
    using Closure = std::function<void()>;
    auto runs = std::make_shared<int>(0);
    pw_timer timer{};
    timer.kind = "closure";
    timer.flags = PW_URGENT | PW_KEYED;
    timer.payload = new Closure([runs] { ++*runs; });
    timer.callback = [](pw_scheduler *, void *closure) -> int64_t {
        (*static_cast<Closure *>(closure))();
        return 0;
    };
    timer.destructor = [](void *closure, bool) { delete static_cast<Closure *>(closure); };

    pw_scheduler *game = nullptr;
    bool failed = pw_new(4, &game) || pw_schedule(game, &timer, nullptr) || pw_tick(game, nullptr) || pw_free(game);
    return failed || *runs != 1 || runs.use_count() != 1;
}
