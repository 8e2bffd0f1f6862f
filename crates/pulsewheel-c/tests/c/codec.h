// A codec for the timers of check.h, whose payload is a name.

// Loading this kind fails.
static const char *turned_down = "";
// The owner of the timer that was loaded last.
static uint64_t loaded_for;

static inline int64_t save_name(void *name, void *bytes, size_t room, void *context) {
    size_t length = strlen(name);
    uint64_t now;
    (void)context;
    CHECK(pw_now(game, &now) == PW_IN_CALLBACK && pw_free(game) == PW_IN_CALLBACK);
    if (length <= room) memcpy(bytes, name, length);
    return (int64_t)length;
}

static inline pw_bool load_name(pw_scheduler *scheduler, const pw_timer_info *timer, const void *bytes, size_t length,
                                void **name, void *context) {
    (void)context;
    CHECK(pw_tick(scheduler, NULL) == PW_IN_CALLBACK);
    if (!strcmp(timer->kind, turned_down)) return false;
    loaded_for = timer->owner_key;
    CHECK(*name = calloc(length + 1, 1));
    memcpy(*name, bytes, length);
    return true;
}

static inline void add_codec(const char *kind) {
    pw_codec codec = {.kind = kind, .callback = ran, .destructor = destroyed, .save = save_name, .load = load_name};
    OK(pw_add_codec(game, &codec));
}
