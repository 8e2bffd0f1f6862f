// pulsewheel against the event queue of a Diku, both from C, with 75,000 timers that return their next delay.
//
// A Diku keeps ten lists, each sorted by pulse, and finds a new timer's place by walking back from the tail
// past those that are due no sooner. Here its nodes are never freed and made again, which flatters it.
// The last peer is that queue as an author who had profiled it would leave it.
#define _POSIX_C_SOURCE 200809L
#define PASSES_PER_SEC 10
#include <dg_event.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { TIMERS = 75000, ROUNDS = 7, MOST_LISTS = 1024, CONTENDERS = 6 };

static struct workload {
    const char *name;
    uint64_t shortest, longest, warm_up, ticks_in_a_round;
} workload;

static uint64_t pulse, runs;

// The same for every contender, whatever order it runs in.
static int64_t think(pw_scheduler *unused, void *mob) {
    uint64_t dice = ((uintptr_t)mob * 0x9e3779b97f4a7c15u ^ pulse) * 0xbf58476d1ce4e5b9u >> 32;
    (void)unused;
    runs++;
    return (int64_t)(workload.shortest + (dice * (workload.longest - workload.shortest + 1) >> 32));
}

static int64_t first_delay(uintptr_t mob) { return 1 + (int64_t)(mob * workload.longest / TIMERS); }

struct node {
    struct node *previous, *next;
    uint64_t due;
    pw_callback callback;
    void *payload;
};

// Each list is a ring through its own end.
struct queue {
    struct node ends[MOST_LISTS], nodes[TIMERS];
};

// Inlined, so that the number of lists is a constant, as it is in a Diku.
static inline void enqueue(struct queue *queue, unsigned lists, bool is_newest_first, struct node *node) {
    struct node *before = queue->ends[node->due % lists].previous;
    while (before->due > node->due - is_newest_first) before = before->previous;
    node->previous = before, node->next = before->next;
    before->next = node->next->previous = node;
}

static inline void run_queue(struct queue *queue, unsigned lists, bool is_newest_first) {
    struct node *end = &queue->ends[pulse % lists];
    for (struct node *node; (node = end->next) != end && node->due <= pulse;) {
        end->next = node->next, node->next->previous = end;
        node->due = pulse + (uint64_t)node->callback(NULL, node->payload);
        enqueue(queue, lists, is_newest_first, node);
    }
}

static struct queue *new_queue(unsigned lists) {
    struct queue *queue = calloc(1, sizeof *queue);
    if (!queue) abort();
    for (struct node *end = queue->ends; end < queue->ends + lists; end++) end->previous = end->next = end;
    for (uintptr_t mob = 0; mob < TIMERS; mob++) {
        queue->nodes[mob] = (struct node){.due = (uint64_t)first_delay(mob), .callback = think, .payload = (void *)mob};
        enqueue(queue, lists, false, &queue->nodes[mob]);
    }
    return queue;
}

static void tick_stock(void *queue) { run_queue(queue, 10, true); }
static void tick_tuned(void *queue) { run_queue(queue, MOST_LISTS, false); }

static pw_scheduler *new_scheduler(void) {
    pw_scheduler *scheduler;
    if (pw_new(PASSES_PER_SEC, &scheduler) != PW_OK) abort();
    for (uintptr_t mob = 0; mob < TIMERS; mob++) {
        pw_timer timer = {.kind = "think", .callback = think, .payload = (void *)mob, .delay = first_delay(mob)};
        if (pw_schedule(scheduler, &timer, NULL) != PW_OK) abort();
    }
    return scheduler;
}

static void ignore_line(void *payload, int level, const char *line) { (void)payload, (void)level, (void)line; }

static pw_scheduler *with_log(pw_scheduler *scheduler) {
    if (pw_set_log(scheduler, ignore_line, NULL) != PW_OK) abort();
    return scheduler;
}

static pw_scheduler *with_console(pw_scheduler *scheduler) {
    pw_console_config console = {.address = "127.0.0.1:0"};
    pw_status status = pw_start_console(scheduler, &console, NULL);
    if (status != PW_OK) fprintf(stderr, "%s\n", pw_status_message(status)), exit(1);
    return scheduler;
}

static void tick_ours(void *scheduler) {
    if (pw_tick(scheduler, NULL) != PW_OK) abort();
}

// What the drop-in needs of a game.
struct mud_event_data;
void basic_mud_log(const char *format, ...) { (void)format; }
void free_mud_event(struct mud_event_data *data) { (void)data; }

static EVENTFUNC(think_event) { return (long)think(NULL, event_obj); }

static void *start_drop_in(void) {
    event_init();
    // Marked as mud events, as their data is not from malloc. Its first pulse is 1, and the others' is 0.
    for (uintptr_t mob = 0; mob < TIMERS; mob++) {
        event_create(think_event, (void *)mob, first_delay(mob) + 1)->isMudEvent = 1;
    }
    return event_scheduler();
}

static double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int by_value(const void *one, const void *other) {
    return (*(const double *)one > *(const double *)other) - (*(const double *)one < *(const double *)other);
}

static void race(void) {
    const struct contender {
        const char *name;
        void (*tick)(void *state), *state;
    } contenders[CONTENDERS] = {
        {"pulsewheel", tick_ours, new_scheduler()},
        {"with a log", tick_ours, with_log(new_scheduler())},
        {"with the console too", tick_ours, with_console(with_log(new_scheduler()))},
        {"through the drop-in", tick_ours, start_drop_in()},
        {"a Diku's 10 lists", tick_stock, new_queue(10)},
        {"1,024 lists, oldest first", tick_tuned, new_queue(MOST_LISTS)},
    };
    double costs[CONTENDERS][1 + ROUNDS];
    uint64_t from = 0;
    for (int round = 0; round <= ROUNDS; round++) {
        uint64_t to = from + (round == 0 ? workload.warm_up : workload.ticks_in_a_round), expected = 0;
        for (int who = 0; who < CONTENDERS; who++) {
            double began = nanoseconds();
            for (pulse = from, runs = 0; pulse < to; pulse++) contenders[who].tick(contenders[who].state);
            costs[who][round] = (nanoseconds() - began) / (double)runs;
            if (who > 0 && runs != expected) fputs("they did different work\n", stderr), exit(1);
            expected = runs;
        }
        from = to;
    }
    puts(workload.name);
    for (int who = 0; who < CONTENDERS; who++) {
        qsort(costs[who] + 1, ROUNDS, sizeof(double), by_value);
        double cost = costs[who][1 + ROUNDS / 2];
        printf("  %-26s %8.1f ns  %7.2fx\n", contenders[who].name, cost, cost / costs[0][1 + ROUNDS / 2]);
    }
    for (int who = 0; who < 3; who++) pw_free(contenders[who].state);
    event_free_all(), free(contenders[4].state), free(contenders[5].state);
}

int main(void) {
    workload = (struct workload){"mobs: delays of 86 to 94", 86, 94, 360, 180};
    race();
    workload = (struct workload){"mixed: delays of 1 to 600", 1, 600, 600, 100};
    race();
    return 0;
}
