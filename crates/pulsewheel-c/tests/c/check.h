// What the C tests share. A timer's payload is its name, and all that happens goes in one log.
#include <pulsewheel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
#define OK(call) CHECK((call) == PW_OK)
#define SAME(one, other) (!memcmp((one).bits, (other).bits, sizeof (one).bits))
#define LOGGED(text) (strcmp(logged, text) ? fail(__FILE__, __LINE__, logged) : (void)(logged[0] = 0))

static pw_scheduler *game;
static char logged[4096];
static const pw_owner nobody;

static inline void fail(const char *file, int line, const char *what) {
    fprintf(stderr, "%s:%d: %s\n", file, line, what);
    exit(1);
}

static inline void note(const char *name, const char *what) {
    size_t used = strlen(logged);
    snprintf(logged + used, sizeof logged - used, "%s%s ", name, what);
}

// Logs "name@tick".
static inline int64_t ran(pw_scheduler *scheduler, void *name) {
    char when[24];
    uint64_t now;
    OK(pw_now(scheduler, &now));
    snprintf(when, sizeof when, "@%u", (unsigned)now);
    note(name, when);
    return 0;
}

// Logs "name." or, if it was cancelled, "name!". Valgrind sees a payload that is freed early or twice.
static inline void destroyed(void *name, pw_bool cancelled) {
    note(name, cancelled ? "!" : ".");
    free(name);
}

static inline pw_timer named(const char *name, int64_t delay, pw_callback callback) {
    pw_timer timer = {.kind = name, .callback = callback, .destructor = destroyed, .delay = delay};
    timer.payload = malloc(strlen(name) + 1);
    CHECK(timer.payload);
    strcpy(timer.payload, name);
    return timer;
}

static inline pw_id arm(pw_timer timer) {
    pw_id id;
    OK(pw_schedule(game, &timer, &id));
    return id;
}

static inline pw_owner owner(uint64_t key) {
    pw_owner made;
    OK(pw_add_owner(game, key, &made));
    return made;
}

static inline pw_owner child(pw_owner parent, uint64_t name) {
    pw_owner made;
    OK(pw_add_child(game, parent, name, &made));
    return made;
}

static inline pw_timer owned(const char *name, int64_t delay, pw_owner owner) {
    pw_timer timer = named(name, delay, ran);
    timer.owner = owner;
    return timer;
}

static inline pw_timer_info info_of(pw_id id) {
    pw_timer_info info;
    OK(pw_get_timer_info(game, id, &info));
    return info;
}

// Every description that any test asks for must suit a telnet screen.
static inline const char *fitting(const char *text) {
    int column = 0;
    for (const char *at = text; *at; at++) {
        column = *at == '\n' ? 0 : column + 1;
        CHECK(column <= 80 && (*at == '\n' || (*at >= ' ' && *at <= '~')));
    }
    return text;
}

static inline const char *described(int topic) {
    const char *text;
    OK(pw_describe(game, topic, &text));
    return fitting(text);
}

static inline const char *timers_described(void) {
    const char *text;
    OK(pw_describe_timers(game, NULL, nobody, 99, &text));
    return fitting(text);
}

static inline bool says(int topic, const char *part) { return strstr(described(topic), part) != NULL; }

static inline pw_fired current(void) {
    pw_fired fired;
    OK(pw_current(game, &fired));
    return fired;
}

static inline void ticks(int count) {
    while (count-- > 0) OK(pw_tick(game, NULL));
    OK(pw_check_invariants(game));
}

// Runs a test on a new scheduler, with no limit of time, as valgrind is slow.
static inline void run(void (*test)(void)) {
    pw_setting settings[] = {{PW_TIME_BUDGET_US, 0}, {PW_EVENT_BUDGET, 1000}, {PW_ANALYTICS_WINDOW, 100}};
    OK(pw_new_with(20, settings, 3, &game));
    test();
    OK(pw_free(game));
    logged[0] = 0;
}
