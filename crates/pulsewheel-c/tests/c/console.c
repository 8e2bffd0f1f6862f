#define _POSIX_C_SOURCE 200809L
#include <dirent.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

#include "check.h"
#include "http.h"

static char heard[8192];

static void hear(void *payload, int level, const char *line) {
    size_t used = strlen(heard);
    (void)payload, (void)level;
    snprintf(heard + used, sizeof heard - used, "%s\n", line);
}

static void play(void) {
    pw_pacing pacing;
    OK(pw_pace(game, &pacing));
    OK(pw_begin_span(game, "input")), OK(pw_end_span(game));
    while (pacing.owed--) OK(pw_tick(game, NULL));
}

static uint64_t now(void) {
    uint64_t tick;
    OK(pw_now(game, &tick));
    return tick;
}

static void order(const char *json) { CHECK(strstr(request("POST /api/control", json, play), "\"ok\":true")); }

static void slow_once(pw_scheduler *scheduler, void *payload) {
    (void)scheduler, (void)payload;
    if (now() == 2) poll(NULL, 0, 300);
}

static int rent(pw_scheduler *scheduler, void *payload, int64_t *delay) {
    (void)scheduler, (void)payload, (void)delay;
    return PW_DONE;
}

static int remove_files(const char *folder) {
    DIR *listing = opendir(folder);
    int count = 0;
    CHECK(listing);
    for (struct dirent *file; (file = readdir(listing));) count += !unlinkat(dirfd(listing), file->d_name, 0);
    CHECK(!closedir(listing) && !rmdir(folder));
    return count;
}

static void it_shows_a_slow_sweep_captures_it_and_takes_orders(void) {
    char folder[] = "/tmp/pulsewheel-captures-XXXXXX";
    CHECK(mkdtemp(folder));
    OK(pw_new(10, &game)), OK(pw_set_log(game, hear, NULL));
    OK(pw_add_sweep(game, "mobs", 2, 0, 0, slow_once, NULL)), OK(pw_add_job(game, "rent", 0, 2, 0, rent, NULL));
    arm(owned("curse", 100000, owner(7)));
    start_console("127.0.0.1:0", folder);

    await("GET /api/trace", "\"mobs\"", play);
    await("GET /page/pulses/3", "\"phase\":\"sweeps\"", play);
    await("GET /metrics", "pulsewheel_span_calls_total{category=\"block\",name=\"input\"}", play);
    await("GET /page/timers?owner=7", "\"curse\"", play);
    await("GET /", "<title>", play);
    for (int tries = 0; !strstr(heard, "a capture was written"); tries++) CHECK(tries < 6000), poll(NULL, 0, 10), play();

    order("{\"action\": \"freeze\"}");
    await("GET /api/status", "\"frozen\":true", play);
    uint64_t frozen_at = now();
    order("{\"action\": \"step\", \"pulses\": 3}"), play();
    await("GET /page/timers?owner=7", "\"curse\"", play);
    CHECK(now() == frozen_at + 3);
    OK(pw_free(game));
    CHECK(remove_files(folder) > 0);
}

static void a_console_that_cannot_start_says_why(void) {
    char taken[32];
    pw_console_config wrong = {.address = "7878"};
    pw_scheduler *first;
    CHECK(pw_start_console(game, &wrong, NULL) == PW_OUT_OF_RANGE && says(PW_LAST_PROBLEM, "a host and a port"));
    wrong.address = "127.0.0.1:0", wrong.token = "short";
    CHECK(pw_start_console(game, &wrong, NULL) == PW_OUT_OF_RANGE && says(PW_LAST_PROBLEM, "16 to 256"));
    start_console("127.0.0.1:0", NULL);
    wrong.token = NULL;
    CHECK(pw_start_console(game, &wrong, NULL) == PW_DUPLICATE);

    first = game;
    OK(pw_new(4, &game));
    snprintf(taken, sizeof taken, "127.0.0.1:%d", port);
    wrong.address = taken;
    CHECK(pw_start_console(game, &wrong, NULL) == PW_SYSTEM && says(PW_LAST_PROBLEM, taken));
    OK(pw_free(first)), OK(pw_start_console(game, &wrong, NULL));
}

static void its_threads_leave_signals_to_the_game(void) {
    sigset_t signals, before;
    int caught;
    start_console("127.0.0.1:0", NULL);
    sigemptyset(&signals), sigaddset(&signals, SIGUSR1);
    CHECK(!pthread_sigmask(SIG_BLOCK, &signals, &before) && !sigismember(&before, SIGUSR1));
    CHECK(!kill(getpid(), SIGUSR1)); // any thread that took it would end the process
    await("GET /api/status", "200 OK", play);
    CHECK(!sigwait(&signals, &caught));
}

static void a_forked_child_can_free_its_copy(void) {
    int status;
    start_console("127.0.0.1:0", NULL);
    pid_t copy = fork();
    if (copy == 0 && pw_free(game) == PW_OK) execl("/bin/true", "true", (char *)NULL); // an exit would show leaks
    CHECK(copy > 0 && waitpid(copy, &status, 0) == copy && status == 0);
    await("GET /api/status", "200 OK", play);
}

int main(void) {
    it_shows_a_slow_sweep_captures_it_and_takes_orders();
    run(a_console_that_cannot_start_says_why);
    run(a_forked_child_can_free_its_copy);
    run(its_threads_leave_signals_to_the_game);
    return 0;
}
