// What the drop-in's tests share: the parts of a CircleMUD that its events touch. All that happens goes in one trace.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PASSES_PER_SEC 10
#define log basic_mud_log

#include "dg_event.h"

#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
#define OK(call) CHECK((call) == PW_OK)
#define TRACED(text) (strcmp(trace, text) ? fail(__FILE__, __LINE__, trace) : (void)(trace[0] = 0))

static long pulse;
static char trace[1024], game_log[4096];

static inline void fail(const char *file, int line, const char *what) {
    fprintf(stderr, "%s:%d: %s\n", file, line, what);
    exit(1);
}

void log(const char *format, ...) {
    size_t used = strlen(game_log);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(game_log + used, sizeof game_log - used, format, arguments);
    va_end(arguments);
}

// Traces "what@pulse".
static inline void note(const char *what) {
    size_t used = strlen(trace);
    snprintf(trace + used, sizeof trace - used, "%s@%ld ", what, pulse);
}

static inline void *allocate(size_t size) {
    void *memory = calloc(1, size);
    if (!memory) abort();
    return memory;
}

// An `event_obj`. Valgrind sees one that is freed early, twice or never.
static inline char *text(const char *words) { return strcpy((char *)allocate(strlen(words) + 1), words); }

static inline EVENTFUNC(say) {
    note((char *)event_obj);
    free(event_obj);
    return 0;
}

// A character has room for one mud event, which is enough to show when that is unlinked.
struct char_data {
    struct event *event;
};

struct mud_event_data {
    struct event *event;
    struct char_data *ch;
};

static inline struct event *attach(struct char_data *ch, EVENTFUNC(*func), long when) {
    struct mud_event_data *data = (struct mud_event_data *)allocate(sizeof *data);
    data->ch = ch;
    data->event = ch->event = event_create(func, data, when);
    data->event->isMudEvent = 1;
    return data->event;
}

// Like tbaMUD's, it writes to both the character and the event, so neither may have been freed.
void free_mud_event(struct mud_event_data *data) {
    CHECK(data->ch->event == data->event && data->event->event_obj == data && !event_is_queued(data->event));
    note("unlinked");
    data->ch->event = NULL;
    data->event->event_obj = NULL;
    free(data);
}

static inline void pulses(int count) {
    while (count-- > 0) {
        pulse++;
        event_process();
    }
    OK(pw_check_invariants(event_scheduler()));
}

static inline void run(void (*test)(void)) {
    pulse = 0;
    game_log[0] = 0;
    event_init();
    test();
    event_free_all();
    TRACED("");
}
