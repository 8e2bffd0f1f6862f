// A thread looks up a player's host name, and hands the answer to the game through a mailbox.
#include <pthread.h>
#include <pulsewheel.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct request {
    pw_mailbox *mailbox;
    pw_owner player;
};

static int answers;

static int64_t host_found(pw_scheduler *scheduler, void *host) {
    (void)scheduler;
    answers++;
    printf("The player is at %s.\n", (char *)host);
    return 0;
}

static void free_host(void *host, bool cancelled) {
    if (cancelled) puts("The player left before the answer came.");
    free(host);
}

static void *look_up(void *argument) {
    const struct request *request = argument;
    pw_timer answer = {.kind = "host found", .callback = host_found, .destructor = free_host};
    answer.owner = request->player; // so it never runs for a player who has gone
    answer.payload = malloc(32);
    if (!answer.payload) return NULL;
    strcpy(answer.payload, "player.example");
    if (pw_post(request->mailbox, &answer) != PW_OK) free(answer.payload);
    return NULL;
}

int main(void) {
    pw_scheduler *scheduler;
    pw_mailbox *mailbox;
    struct request requests[2];
    pthread_t threads[2];
    if (pw_new(4, &scheduler) != PW_OK || pw_mailbox_new(scheduler, &mailbox) != PW_OK) return 1;
    for (int i = 0; i < 2; i++) {
        requests[i].mailbox = mailbox;
        pw_add_owner(scheduler, i, &requests[i].player);
        if (pthread_create(&threads[i], NULL, look_up, &requests[i])) return 1;
    }
    pw_remove_owner(scheduler, requests[1].player);

    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    pw_tick(scheduler, NULL);
    pw_mailbox_free(mailbox);
    pw_free(scheduler);
    return answers != 1;
}
