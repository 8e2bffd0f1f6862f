// Another thread's calls throw. Its destroying an Owner cannot, and ends the program.
#include "check.hpp"

#include <sys/wait.h>
#include <thread>
#include <unistd.h>

constexpr int terminated = 42;

static void calls_are_refused() {
    Scheduler game = new_game();
    Owner mob = game.add_owner(1);
    const TimerId id = mob.schedule("bite", after(1s), [] {});
    std::thread([&] {
        REFUSED(PW_WRONG_THREAD, game.tick());
        REFUSED(PW_WRONG_THREAD, game.cancel(id));
        REFUSED(PW_WRONG_THREAD, mob.alive());
        REFUSED(PW_WRONG_THREAD, mob.schedule("refused", after(1s), tracked("refused")));
    }).join();
    LOGGED("~refused ");
    CHECK(game.size() == 1);
}

template <class Destroy> static void ends_the_program(Destroy destroy) {
    const pid_t child = fork();
    if (child == 0) {
        std::set_terminate([] { std::_Exit(terminated); });
        CHECK(std::freopen("/dev/null", "w", stderr));
        std::thread(destroy).join();
        std::_Exit(EXIT_SUCCESS);
    }
    int status = 0;
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status) && WEXITSTATUS(status) == terminated);
}

int main() {
    calls_are_refused();
    auto game = std::make_unique<Scheduler>(new_game());
    Owner mob = game->add_owner(1);
    ends_the_program([&] { mob.reset(); });
    ends_the_program([&] { game.reset(); });
}
