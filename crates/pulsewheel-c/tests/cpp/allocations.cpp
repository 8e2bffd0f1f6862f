// A timer costs one allocation, however much it captures and however often it runs.
#include "check.hpp"

#include <array>
#include <unistd.h>

static size_t allocations;

[[gnu::noinline]] void *operator new(size_t size) {
    ++allocations;
    void *memory = std::malloc(size);
    return memory ? memory : throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void *memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void *memory, size_t) noexcept { std::free(memory); }

int main(int argc, char **argv) {
    Scheduler game = new_game();
    if (allocations == 0) {
        // Valgrind has put its own operator new in place of ours. Start again, and ask it not to.
        CHECK(argc == 1 && setenv("VALGRIND_OPTS", "--soname-synonyms=somalloc=nouserintercepts", 1) == 0);
        execl(argv[0], argv[0], "again", static_cast<char *>(nullptr));
        fail(__FILE__, __LINE__, "could not run again");
    }

    Owner mob = game.add_owner(1);
    int runs = 0;
    const auto large = [&runs, bulk = std::array<char, 500>{1}](const Fired &) {
        runs += bulk[0];
        return 100ms;
    };
    allocations = 0;
    for (uint64_t key = 0; key < 100; ++key) {
        mob.schedule("a kind that is too long for a short string", after(0s).key(key), large);
    }
    run(game, 10);
    mob.reset();
    CHECK(runs == 1000 && allocations == 100);
}
