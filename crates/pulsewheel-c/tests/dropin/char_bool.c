// A game whose `bool` is a char, as CircleMUD's is, and that declares events in all the usual ways.
typedef char bool;
#define TRUE 1

#include "game.h"

static EVENTFUNC(raise_flag);

static const struct {
    const char *name;
    EVENTFUNC(*func);
} table[] = {{"flag", raise_flag}};

static bool flag;

static EVENTFUNC(raise_flag) {
    (void)event_obj;
    flag = 2; // which <stdbool.h>'s would turn into 1
    return 0;
}

static void the_games_bool_is_still_a_char(void) {
    struct char_data ch;
    CHECK(attach(&ch, table[0].func, 1)->isMudEvent == TRUE);
    pulses(PULSE_DG_EVENT);
    CHECK(flag == 2);
    TRACED("unlinked@1 ");
}

int main(void) {
    run(the_games_bool_is_still_a_char);
    return 0;
}
