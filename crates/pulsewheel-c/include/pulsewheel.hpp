// pulsewheel for C++17: lambdas, std::chrono, and objects that clean up after themselves.
//
// - A Scheduler, and all that it hands out, belongs to the thread that made it.
// - They may be destroyed in any order, and from inside any callback.
// - A call that is refused throws Error and changes nothing.
// - An exception that leaves a callback is reported, and the tick goes on.
// - What is not wrapped here is in pulsewheel.h, by way of native().

#ifndef PULSEWHEEL_HPP
#define PULSEWHEEL_HPP

#include "pulsewheel.h"

#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <exception>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <new>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace pulsewheel {

class Owner;
class Scheduler;

namespace detail {
class Core;
}

// What a refused call throws.
class Error : public std::runtime_error {
public:
    explicit Error(pw_status status) : std::runtime_error(pw_status_message(status)), status_(status) {}
    Error(pw_status status, const std::string &subject)
        : std::runtime_error(subject + ": " + pw_status_message(status)), status_(status) {}

    pw_status status() const noexcept { return status_; }

private:
    pw_status status_;
};

// A number of ticks. A bare number is not taken for a length of time, as it could mean milliseconds.
struct Ticks {
    constexpr explicit Ticks(int64_t ticks) noexcept : count(ticks) {}
    int64_t count;
};

// A length of time: Ticks, or any std::chrono::duration, which is rounded up to ticks. It is never negative.
class Duration {
public:
    constexpr Duration(Ticks ticks) : length_(Ticks(not_negative(ticks.count))) {}

    template <class Rep, class Period>
    constexpr Duration(std::chrono::duration<Rep, Period> length)
        : length_(seconds<Period>(not_negative(length.count()))) {}

private:
    friend class detail::Core;

    static constexpr uint64_t most_ticks = INT64_MAX;
    static constexpr uint64_t highest_rate = 1000;

    struct Exact {
        uint64_t whole, numerator, denominator;
    };

    struct Inexact {
        long double seconds, relative_error;
    };

    template <class Rep> static constexpr Rep not_negative(Rep count) {
        return count < Rep(0) ? throw Error(PW_NEGATIVE_DELAY) : count;
    }

    template <class Period, class Rep> static constexpr auto seconds(Rep count) {
        constexpr uint64_t num = Period::num, den = Period::den;
        if constexpr (std::is_floating_point_v<Rep>) {
            // A long double has often been a double on its way here.
            using Coarsest = std::conditional_t<sizeof(Rep) < sizeof(double), Rep, double>;
            return Inexact{static_cast<long double>(count) * num / den,
                           2 * static_cast<long double>(std::numeric_limits<Coarsest>::epsilon())};
        } else {
            static_assert(sizeof(Rep) <= sizeof(uint64_t), "a duration's count may have up to 64 bits");
            static_assert(den <= most_ticks / num && den <= most_ticks / highest_rate, "this period is too fine");
            // Dividing first keeps every product in range.
            const uint64_t groups = static_cast<uint64_t>(count) / den, rest = static_cast<uint64_t>(count) % den * num;
            if (groups > most_ticks / num) throw Error(PW_TOO_FAR);
            return Exact{groups * num + rest / den, rest % den, den};
        }
    }

    int64_t at_rate(uint32_t rate) const {
        if (const auto *exact = std::get_if<Exact>(&length_)) {
            const uint64_t part = (exact->numerator * rate + exact->denominator - 1) / exact->denominator;
            if (exact->whole > (most_ticks - part) / rate) throw Error(PW_TOO_FAR);
            return static_cast<int64_t>(exact->whole * rate + part);
        }
        if (const auto *inexact = std::get_if<Inexact>(&length_)) {
            const long double ticks = inexact->seconds * rate, nearest = std::round(ticks);
            if (std::isnan(ticks)) throw Error(PW_OUT_OF_RANGE);
            if (ticks >= static_cast<long double>(most_ticks)) throw Error(PW_TOO_FAR);
            // 0.1 is stored as a little more than a tenth, which must not cost a whole tick.
            const bool is_whole = ticks - nearest <= ticks * inexact->relative_error;
            return static_cast<int64_t>(nearest) + (is_whole ? 0 : 1);
        }
        return std::get<Ticks>(length_).count;
    }

    std::variant<Ticks, Exact, Inexact> length_;
};

// What a timer's callback may return: when to run again, or std::nullopt.
using Again = std::optional<Duration>;

namespace detail {

template <class Native> class Id {
public:
    constexpr Id() noexcept = default;
    constexpr explicit Id(Native id) noexcept : native_(id) {}

    constexpr Native native() const noexcept { return native_; }

    // Whether it was ever given a value, and not whether what it names is still there.
    constexpr explicit operator bool() const noexcept { return *this != Id(); }

    friend constexpr bool operator==(Id a, Id b) noexcept { return a.words() == b.words(); }
    friend constexpr bool operator!=(Id a, Id b) noexcept { return a.words() != b.words(); }
    friend constexpr bool operator<(Id a, Id b) noexcept { return a.words() < b.words(); }
    friend constexpr bool operator<=(Id a, Id b) noexcept { return a.words() <= b.words(); }
    friend constexpr bool operator>(Id a, Id b) noexcept { return a.words() > b.words(); }
    friend constexpr bool operator>=(Id a, Id b) noexcept { return a.words() >= b.words(); }

private:
    constexpr std::pair<uint64_t, uint64_t> words() const noexcept { return {native_.bits[1], native_.bits[0]}; }

    Native native_{};
};

} // namespace detail

// Ids are values that own nothing. They compare and hash, and are never reused. A default one names nothing.
using TimerId = detail::Id<pw_id>;
using OwnerId = detail::Id<pw_owner>;

// The run of a timer, for a callback that takes it. The fields are those of pw_fired.
struct Fired {
    TimerId id;
    OwnerId owner, target, tie;
    uint64_t key, late, missed;
    bool last;
};

// When a timer runs, and what it depends on. Start with after(); each call returns a changed copy.
class [[nodiscard]] Timer {
public:
    // Makes it repeat, on a beat that lateness does not shift.
    Timer every(Duration interval) const {
        return with([&](Timer &timer) { timer.every_ = interval; });
    }

    // Ends a repeat after this many runs.
    Timer times(uint32_t count) const { return counted(count, 0); }

    // Ends a repeat after this many beats, run or missed, so that 1 + Fired::missed adds up to `count`.
    Timer beats(uint32_t count) const { return counted(count, PW_BEATS); }

    // Shifts each run of a repeat by up to this much either way.
    Timer jitter(Duration most) const {
        return with([&](Timer &timer) { timer.jitter_ = most; });
    }

    // A repeat counts from when each run happens, and not from when it was due.
    Timer fixed_delay() const { return flagged(PW_FIXED_DELAY); }

    // Repeats of one interval are dealt over its ticks.
    Timer spread() const { return flagged(PW_SPREAD); }

    // It goes before others of its tick, and gets a share of each pass under overload.
    Timer urgent() const { return flagged(PW_URGENT); }

    // Names it for find(). An owner has at most one timer with each key.
    Timer key(uint64_t number) const {
        return flagged(PW_KEYED).with([&](Timer &timer) { timer.key_ = number; });
    }

    // It is cancelled if the one that it is aimed at goes.
    Timer target(OwnerId owner) const {
        return with([&](Timer &timer) { timer.target_ = required(owner); });
    }

    // It is cancelled if this one goes, too. A timer has one tie, so the last of these three calls wins.
    Timer tie(OwnerId owner) const { return tied(owner, 0); }

    // Ties it to an owner that is paused until the timer ends: a stun.
    Timer pausing(OwnerId owner) const { return tied(owner, PW_PAUSING); }

    // Ties it to an owner that is held until the timer ends: a cast.
    Timer holding(OwnerId owner) const { return tied(owner, PW_HOLDING); }

private:
    friend class detail::Core;
    friend Timer after(Duration delay);

    explicit Timer(Duration delay) : delay_(delay) {}

    // C takes an empty id for none, and the timer would then outlive what it needs.
    static OwnerId required(OwnerId owner) { return owner ? owner : throw Error(PW_DEAD_OWNER); }

    template <class Change> Timer with(Change change) const {
        Timer timer = *this;
        change(timer);
        return timer;
    }

    Timer flagged(uint32_t set, uint32_t cleared = 0) const {
        return with([&](Timer &timer) { timer.flags_ = (flags_ & ~cleared) | set; });
    }

    Timer counted(uint32_t count, uint32_t flag) const {
        if (count == 0) throw Error(PW_ZERO_INTERVAL); // C takes 0 for no end.
        return flagged(flag, PW_BEATS).with([&](Timer &timer) { timer.times_ = count; });
    }

    Timer tied(OwnerId owner, uint32_t flag) const {
        return flagged(flag, PW_PAUSING | PW_HOLDING).with([&](Timer &timer) { timer.tie_ = required(owner); });
    }

    Duration delay_, jitter_ = Ticks(0);
    std::optional<Duration> every_;
    OwnerId target_, tie_;
    uint64_t key_ = 0;
    uint32_t times_ = 0, flags_ = 0;
};

// A timer that first runs after this long.
inline Timer after(Duration delay) { return Timer(delay); }

// What a job may return. One that returns nothing is done.
class [[nodiscard]] Outcome {
public:
    // It runs again after its interval.
    static Outcome done() { return {PW_DONE, Ticks(1)}; }
    // It is done, and runs next after this long.
    static Outcome next_after(Duration delay) { return {PW_NEXT_AFTER, delay}; }
    // It failed, and is tried again after this long.
    static Outcome retry_after(Duration delay) { return {PW_RETRY_AFTER, delay}; }
    // It did a slice of its work, and goes on after this long.
    static Outcome continue_after(Duration delay) { return {PW_CONTINUE_AFTER, delay}; }
    // It is done, and is switched off.
    static Outcome stop() { return {PW_STOP, Ticks(1)}; }

private:
    friend class Scheduler;

    Outcome(pw_outcome outcome, Duration delay) : outcome_(outcome), delay_(delay) {}

    pw_outcome outcome_;
    Duration delay_;
};

// It is given one line at a time.
using Log = std::function<void(pw_log_level level, std::string_view line)>;

// It is given the timer's kind, or the name of the job, sweep or roster, and what the callback threw.
using ExceptionHandler = std::function<void(std::string_view kind, std::exception_ptr exception)>;

namespace detail {

inline void check(pw_status status, const char *subject = nullptr) {
    if (status != PW_OK) throw subject ? Error(status, subject) : Error(status);
}

// A destructor cannot throw, and to carry on would leave lambdas running on freed objects.
inline void insist_on_own_thread(pw_status status) noexcept {
    if (status != PW_WRONG_THREAD) return;
    std::fputs("pulsewheel: a Scheduler or an Owner was destroyed on another thread\n", stderr);
    std::terminate();
}

using Payload = std::unique_ptr<void, void (*)(void *)>;

// What a Scheduler shares with the objects that it hands out, any of which may outlive it.
class Core {
public:
    Core(uint32_t rate, const std::vector<pw_setting> &settings) : rate_(rate) {
        check(pw_new_with(rate, settings.data(), settings.size(), &native_));
    }
    Core(const Core &) = delete;
    Core &operator=(const Core &) = delete;

    // C cannot free a scheduler from a callback. The core then keeps itself until the outermost call returns.
    static void close(const std::shared_ptr<Core> &core) noexcept {
        core->kept_while_closing_ = core;
        core->try_to_free();
    }

    bool is_open() const noexcept { return native_ && !kept_while_closing_; }
    pw_scheduler *native() const noexcept { return native_; }
    int64_t ticks(Duration length) const { return length.at_rate(rate_); }

    // The callbacks that this runs may destroy anything, so use neither the core nor its holder afterwards.
    template <class Function, class... Arguments> pw_status call(Function function, Arguments... arguments) noexcept {
        if (!native_) return PW_CLOSED;
        const pw_status status = function(native_, arguments...);
        if (kept_while_closing_) try_to_free();
        return status;
    }

    // Runs a callback of the host's, unless its Scheduler has gone.
    template <class Work> void guard(const char *kind, Work work) noexcept {
        try {
            if (is_open()) work();
        } catch (...) {
            report(kind);
        }
    }

    template <class Callback> TimerId schedule(const char *kind, OwnerId owner, const Timer &timer, Callback callback);

    // C has no destructors for jobs, sweeps and rosters, so their payloads are kept here. `add` gives C the payload.
    template <class Add> void keep(const char *family, const char *name, Payload payload, Add add) {
        Payload &kept = kept_.try_emplace({family, name}, nullptr, nullptr).first->second;
        check(add(payload.get()), name);
        kept.swap(payload);
    }

    void set_log(Log log) {
        auto shared = log ? std::make_shared<Log>(std::move(log)) : nullptr;
        check(call(pw_set_log, shared ? &Core::forward_line : nullptr, this));
        log_.swap(shared);
    }

    void set_exception_handler(ExceptionHandler handler) {
        auto shared = handler ? std::make_shared<ExceptionHandler>(std::move(handler)) : nullptr;
        handler_.swap(shared);
    }

private:
    void try_to_free() noexcept {
        const pw_status status = pw_free(native_);
        insist_on_own_thread(status);
        if (status == PW_IN_CALLBACK) return;
        native_ = nullptr;
        // These may have captured Owners, which would keep the core for ever.
        const auto self = std::move(kept_while_closing_);
        const auto kept = std::move(kept_);
        const auto log = std::move(log_);
        const auto handler = std::move(handler_);
    }

    pw_timer to_native(const Timer &timer) const {
        pw_timer native{};
        native.delay = ticks(timer.delay_);
        native.every = timer.every_ ? ticks(*timer.every_) : 0;
        if (timer.every_ && native.every == 0) throw Error(PW_ZERO_INTERVAL); // C takes 0 for once.
        const int64_t jitter = ticks(timer.jitter_);
        native.jitter = jitter <= UINT32_MAX ? static_cast<uint32_t>(jitter) : throw Error(PW_OUT_OF_RANGE);
        native.target = timer.target_.native();
        native.tie = timer.tie_.native();
        native.key = timer.key_;
        native.times = timer.times_;
        native.flags = timer.flags_;
        return native;
    }

    static void forward_line(void *payload, int level, const char *line) noexcept {
        Core &core = *static_cast<Core *>(payload);
        const auto log = core.log_;
        try {
            if (log && core.is_open()) (*log)(static_cast<pw_log_level>(level), line);
        } catch (...) {
            core.report("log");
        }
    }

    // Of the exception that is being handled. It lasts as long as that does.
    static const char *current_message() noexcept {
        try {
            throw;
        } catch (const std::exception &exception) {
            return exception.what();
        } catch (...) {
            return "something that is not a std::exception";
        }
    }

    // Reports the exception that is being handled.
    void report(const char *kind) noexcept {
        const char *const message = current_message();
        // Copies, as each may replace itself.
        const auto handler = is_open() ? handler_ : nullptr;
        const auto log = is_open() ? log_ : nullptr;
        try {
            if (handler) return (*handler)(kind, std::current_exception());
            if (log) return (*log)(PW_LOG_ERROR, std::string(kind) + " threw: " + message);
        } catch (...) {
            std::fprintf(stderr, "pulsewheel: reporting an exception threw: %s\n", current_message());
        }
        std::fprintf(stderr, "pulsewheel: %s threw: %s\n", kind, message);
    }

    pw_scheduler *native_ = nullptr;
    std::shared_ptr<Core> kept_while_closing_;
    uint32_t rate_;
    std::map<std::pair<std::string_view, std::string>, Payload> kept_;
    std::shared_ptr<Log> log_;
    std::shared_ptr<ExceptionHandler> handler_;
};

// A callback, followed in the same allocation by its name. C forgets the kind of a timer that is cancelled in its own
// callback, and that callback may yet throw.
template <class Callback> class Closure {
    static_assert(std::is_nothrow_destructible_v<Callback>, "the destructors of a callback's captures must not throw");

public:
    static Payload make(Core &core, const char *name, Callback &&callback) {
        if (!name) throw Error(PW_NULL_ARGUMENT);
        if constexpr (std::is_pointer_v<Callback>) check(callback ? PW_OK : PW_NULL_ARGUMENT, name);
        const size_t name_size = std::strlen(name) + 1;
        Payload memory(allocate(sizeof(Closure) + name_size), deallocate);
        std::memcpy(static_cast<char *>(memory.get()) + sizeof(Closure), name, name_size);
        ::new (memory.get()) Closure(core, std::move(callback));
        return Payload(memory.release(), destroy);
    }

    // Calls `work(callback, core)`, and lets no exception out.
    template <class Work> static void run(void *payload, Work work) noexcept {
        Closure &closure = *static_cast<Closure *>(payload);
        const char *name = static_cast<const char *>(payload) + sizeof(Closure);
        closure.core_.guard(name, [&] { work(closure.callback_, closure.core_); });
    }

    static void destroy(void *payload) noexcept {
        static_cast<Closure *>(payload)->~Closure();
        deallocate(payload);
    }

private:
    static constexpr bool is_over_aligned = alignof(Callback) > __STDCPP_DEFAULT_NEW_ALIGNMENT__;

    Closure(Core &core, Callback &&callback) : core_(core), callback_(std::move(callback)) {}

    static void *allocate(size_t size) {
        return is_over_aligned ? ::operator new(size, std::align_val_t(alignof(Callback))) : ::operator new(size);
    }

    static void deallocate(void *memory) noexcept {
        is_over_aligned ? ::operator delete(memory, std::align_val_t(alignof(Callback))) : ::operator delete(memory);
    }

    Core &core_;
    Callback callback_;
};

template <class Callback> auto call_timer(Callback &callback, [[maybe_unused]] pw_scheduler *scheduler) {
    if constexpr (std::is_invocable_v<Callback &>) {
        return callback();
    } else {
        static_assert(std::is_invocable_v<Callback &, const Fired &>, "a timer takes nothing, or a const Fired &");
        pw_fired run{};
        check(pw_current(scheduler, &run));
        const Fired fired{TimerId(run.id), OwnerId(run.owner), OwnerId(run.target), OwnerId(run.tie),
                          run.key,         run.late,           run.missed,          run.last};
        return callback(fired);
    }
}

template <class Callback> int64_t run_timer(pw_scheduler *scheduler, void *payload) {
    int64_t delay = 0;
    Closure<Callback>::run(payload, [&](Callback &callback, [[maybe_unused]] Core &core) {
        using Result = decltype(call_timer(callback, scheduler));
        if constexpr (std::is_void_v<Result>) {
            call_timer(callback, scheduler);
        } else {
            static_assert(std::is_convertible_v<Result, Again>, "a timer returns nothing, a duration, Ticks or Again");
            if (const Again again = call_timer(callback, scheduler)) {
                const int64_t ticks = core.ticks(*again);
                delay = ticks > 0 ? ticks : 1; // C takes 0 for done.
            }
        }
    });
    return delay;
}

template <class Callback>
TimerId Core::schedule(const char *kind, OwnerId owner, const Timer &timer, Callback callback) {
    if (!is_open()) check(PW_CLOSED, kind);
    pw_timer native = to_native(timer);
    Payload closure = Closure<Callback>::make(*this, kind, std::move(callback));
    native.kind = kind;
    native.owner = owner.native();
    native.callback = run_timer<Callback>;
    native.destructor = [](void *payload, pw_bool) { Closure<Callback>::destroy(payload); };
    native.payload = closure.get();
    pw_id id{};
    check(call(pw_schedule, &native, &id), kind);
    static_cast<void>(closure.release());
    return TimerId(id);
}

} // namespace detail

// Something that timers belong to. Keep one in each entity: destroying it cancels the entity's timers, those aimed at
// it, and those of the owners below it. Whatever is done to an owner is done to all below it.
class [[nodiscard]] Owner {
public:
    Owner() noexcept = default;
    Owner(Owner &&other) noexcept : core_(std::move(other.core_)), id_(std::exchange(other.id_, {})) {}

    Owner &operator=(Owner &&other) noexcept {
        Owner taken(std::move(other));
        core_.swap(taken.core_);
        std::swap(id_, taken.id_);
        return *this;
    }

    ~Owner() { reset(); }

    // Removes the owner now, and leaves this empty.
    void reset() noexcept {
        const OwnerId owner = std::exchange(id_, {});
        const auto shared = std::move(core_);
        if (shared) detail::insist_on_own_thread(shared->call(pw_remove_owner, owner.native()));
    }

    OwnerId id() const noexcept { return id_; }
    operator OwnerId() const & noexcept { return id_; }
    operator OwnerId() const && = delete; // It would be stale at once.
    pw_owner native() const noexcept { return id_.native(); }

    // False if it is empty, or if its parent or its Scheduler has gone.
    bool alive() const { return info().has_value(); }
    // Whether it is paused, from whatever cause. One that is not alive is neither paused nor held.
    bool paused() const { return info().value_or(pw_owner_info{}).paused; }
    bool held() const { return info().value_or(pw_owner_info{}).held; }

    // As Scheduler::schedule, for a timer that belongs to this owner.
    template <class Callback> TimerId schedule(const char *kind, const Timer &timer, Callback callback) {
        return core().schedule(kind, id_, timer, std::move(callback));
    }

    // Its pending timer with this key, or an empty id.
    TimerId find(uint64_t key) const {
        pw_id id{};
        return call_if_alive(pw_find, key, &id) ? TimerId(id) : TimerId();
    }

    // Cancels its timers of one kind, or all of them. The owner stays.
    void cancel_owned(const char *kind = nullptr) { call_if_alive(pw_cancel_owned, kind); }
    // Likewise, for the timers whose target or tie it is.
    void cancel_aimed_at(const char *kind = nullptr) { call_if_alive(pw_cancel_aimed_at, kind); }

    // Makes a part of this owner, such as its abilities or a phase. A name that is in use is PW_DUPLICATE.
    Owner add_child(uint64_t name) {
        pw_owner child{};
        if (call_if_alive(pw_find_child, name, &child)) throw Error(PW_DUPLICATE);
        call(pw_add_child, name, &child);
        return Owner(core_, OwnerId(child));
    }

    // Puts it below another, as an add is below its boss.
    void set_parent(OwnerId parent) {
        if (!parent) throw Error(PW_DEAD_OWNER);
        call(pw_set_parent, parent.native());
    }
    void clear_parent() { call(pw_set_parent, pw_owner{}); }

    // While it is paused, its time stands still. Pauses nest.
    void pause() { call(pw_pause_owner); }
    void resume() { call(pw_resume_owner); }

    // While it is held, its time runs on, but timers that fall due wait. Holds nest.
    void hold() { call(pw_hold_owner); }
    void release_hold() { call(pw_release_owner); }

    // Makes its time run this many times as fast: 0.001 to 1,000, to the nearest thousandth.
    void set_time_scale(double factor) {
        if (!(factor >= 0.001 && factor <= 1000)) throw Error(PW_OUT_OF_RANGE);
        call(pw_set_time_scale, static_cast<uint32_t>(std::lround(factor * 1000)));
    }

    // The C function takes thousandths, so 500 would be ambiguous. Write a factor with a point, such as 2.0.
    template <class Whole, class = std::enable_if_t<std::is_integral_v<Whole>>>
    void set_time_scale(Whole) = delete;

    // Adds to the remaining time of each of its timers.
    void delay_by(Duration delay) { call(pw_delay_owner, core().ticks(delay)); }
    // Lets this much of its time pass at once.
    void elapse(Duration time) { call(pw_elapse, core().ticks(time)); }

private:
    friend class Scheduler;

    Owner(std::shared_ptr<detail::Core> shared, OwnerId owner) noexcept : core_(std::move(shared)), id_(owner) {}

    detail::Core &core() const { return core_ ? *core_ : throw Error(PW_DEAD_OWNER); }

    template <class Function, class... Arguments> void call(Function function, Arguments... arguments) const {
        detail::check(core().call(function, native(), arguments...));
    }

    // False if the owner, or what was looked for, is not there.
    template <class Function, class... Arguments> bool call_if_alive(Function function, Arguments... arguments) const {
        const pw_status status = core_ ? core_->call(function, native(), arguments...) : PW_DEAD_OWNER;
        if (status == PW_DEAD_OWNER || status == PW_CLOSED || status == PW_NOT_FOUND) return false;
        detail::check(status);
        return true;
    }

    std::optional<pw_owner_info> info() const {
        pw_owner_info found{};
        if (core_ && core_->is_open() && call_if_alive(pw_get_owner_info, &found)) return found;
        return std::nullopt;
    }

    std::shared_ptr<detail::Core> core_;
    OwnerId id_;
};

// The way to join and leave a roster. The roster itself lasts as long as its Scheduler.
template <class Entity> class [[nodiscard]] Roster {
public:
    // It is visited from the next period. The entity must stay where it is until it leaves, or its owner goes.
    void join(OwnerId owner, Entity &entity) const {
        void *const address = const_cast<std::remove_const_t<Entity> *>(std::addressof(entity));
        detail::check(core_->call(pw_join_roster, name_.c_str(), owner.native(), address), name_.c_str());
    }
    void join(OwnerId, Entity &&) const = delete;

    // It does nothing if the owner is not a member.
    void leave(OwnerId owner) const {
        const pw_status status = owner ? core_->call(pw_leave_roster, name_.c_str(), owner.native()) : PW_DEAD_OWNER;
        if (status != PW_DEAD_OWNER && status != PW_CLOSED) detail::check(status, name_.c_str());
    }

    // Declared so that a move copies, and no Roster is ever empty.
    Roster(const Roster &) = default;
    Roster &operator=(const Roster &) = default;

private:
    friend class Scheduler;

    Roster(std::shared_ptr<detail::Core> core, const char *name) : core_(std::move(core)), name_(name) {}

    std::shared_ptr<detail::Core> core_;
    std::string name_;
};

// Times the rest of its scope for the profiler.
class [[nodiscard]] Span {
public:
    Span(const Span &) = delete;
    Span &operator=(const Span &) = delete;
    ~Span() { core_->call(pw_end_span); }

private:
    friend class Scheduler;

    explicit Span(std::shared_ptr<detail::Core> core) noexcept : core_(std::move(core)) {}

    std::shared_ptr<detail::Core> core_;
};

// A scheduler, with its jobs and sweeps. Destroying it destroys every callback that it holds.
class Scheduler {
public:
    // `rate` is 1 to 1,000 ticks a second.
    explicit Scheduler(uint32_t rate, const std::vector<pw_setting> &settings = {})
        : core_(std::make_shared<detail::Core>(rate, settings)) {}

    Scheduler(Scheduler &&) noexcept = default;

    Scheduler &operator=(Scheduler &&other) noexcept {
        auto taken = std::move(other.core_);
        close();
        core_ = std::move(taken);
        return *this;
    }

    ~Scheduler() { close(); }

    // For the calls of pulsewheel.h, but not pw_free. It is null after a move.
    pw_scheduler *native() const noexcept { return core_ ? core_->native() : nullptr; }

    // Runs the timers, jobs and sweeps of one tick.
    pw_report tick() { return ask<pw_report>(pw_tick); }
    // How many ticks are owed, and how long the loop may wait.
    [[nodiscard]] pw_pacing pace() { return ask<pw_pacing>(pw_pace); }
    // The tick that is running, or else the next.
    uint64_t now() const { return ask<uint64_t>(pw_now); }
    // How many timers are pending, with the running one and one for each enabled job.
    size_t size() const { return ask<size_t>(pw_len); }
    // A length of time in this scheduler's ticks, rounded up.
    int64_t ticks(Duration length) const { return core().ticks(length); }

    // Arms a timer that has no owner. `kind` is its name in diagnostics. The callback takes nothing or a
    // `const Fired &`. It returns nothing, or when to run again: a duration, Ticks or Again.
    template <class Callback> TimerId schedule(const char *kind, const Timer &timer, Callback callback) {
        return core().schedule(kind, OwnerId(), timer, std::move(callback));
    }

    // The pending timer with this key and no owner, or an empty id.
    TimerId find(uint64_t key) const {
        pw_id id{};
        const pw_status status = core().call(pw_find, pw_owner{}, key, &id);
        if (status != PW_NOT_FOUND) detail::check(status);
        return TimerId(id);
    }

    // The ticks until a timer runs, if it is pending.
    std::optional<Ticks> remaining(TimerId id) const {
        int64_t left = 0;
        if (call_if_pending(pw_remaining, id, &left)) return Ticks(left);
        return std::nullopt;
    }

    // Each of these is the C call of the same name. It returns false if the timer has ended, or the id is empty.
    bool cancel(TimerId id) { return call_if_pending(pw_cancel, id); }
    bool pause(TimerId id) { return call_if_pending(pw_pause, id); }
    bool resume(TimerId id) { return call_if_pending(pw_resume, id); }
    bool reschedule_after(TimerId id, Duration delay) { return call_if_pending(pw_reschedule_after, id, ticks(delay)); }
    bool delay_by(TimerId id, Duration delay) { return call_if_pending(pw_delay_by, id, ticks(delay)); }
    bool hasten_by(TimerId id, Duration amount) { return call_if_pending(pw_hasten_by, id, ticks(amount)); }
    bool set_every(TimerId id, Duration interval, uint32_t times = 0) {
        return call_if_pending(pw_set_every, id, ticks(interval), times);
    }

    // Registers an entity under your own number for it. A key that is in use is PW_DUPLICATE, as the first Owner to
    // go would take the other's timers with it.
    Owner add_owner(uint64_t key) {
        pw_owner found{};
        if (core().call(pw_find_owner, key, &found) == PW_OK) throw Error(PW_DUPLICATE);
        return Owner(core_, OwnerId(ask<pw_owner>(pw_add_owner, key)));
    }

    // Takes charge of an owner that the C API made or restored.
    Owner adopt(pw_owner owner) {
        ask<pw_owner_info>(pw_get_owner_info, owner);
        return Owner(core_, OwnerId(owner));
    }

    // As pw_add_job. The callback takes nothing, and returns nothing or an Outcome.
    template <class Callback>
    void add_job(const char *name, Duration first, Duration every, Callback callback, uint32_t flags = 0) {
        const int64_t delay = ticks(first), interval = ticks(every);
        Job<Callback> job{std::move(callback), interval};
        keep("job", name, std::move(job), [&](void *payload) {
            return core_->call(pw_add_job, name, delay, interval, flags, Job<Callback>::run, payload);
        });
    }

    void set_job_enabled(const char *name, bool enabled) {
        detail::check(core().call(pw_set_job_enabled, name, enabled), name);
    }

    // As pw_add_sweep. The callback takes nothing.
    template <class Callback>
    void add_sweep(const char *name, Duration every, Callback callback, int64_t offset = PW_PLANNED_AFTER_PERIOD,
                   uint32_t cost_us = 0) {
        const pw_sweep_callback sweep = [](pw_scheduler *, void *payload) {
            detail::Closure<Callback>::run(payload, [](Callback &work, detail::Core &) { work(); });
        };
        keep("sweep", name, std::move(callback), [&](void *payload) {
            return core_->call(pw_add_sweep, name, ticks(every), offset, cost_us, sweep, payload);
        });
    }

    // Calls `callback(entity)` for each member once in `every`, and for a slice of them in each tick.
    template <class Entity, class Callback>
    Roster<Entity> add_roster(const char *name, Duration every, Callback callback) {
        const pw_roster_callback visit = [](pw_scheduler *, void *entity, void *payload) {
            detail::Closure<Callback>::run(
                payload, [entity](Callback &work, detail::Core &) { work(*static_cast<Entity *>(entity)); });
        };
        keep("roster", name, std::move(callback),
             [&](void *payload) { return core_->call(pw_add_roster, name, ticks(every), visit, payload); });
        return Roster<Entity>(core_, name);
    }

    // Opens a span of your own, such as around the reading of sockets.
    Span span(const char *name) {
        detail::check(core().call(pw_begin_span, name), name);
        return Span(core_);
    }

    // Lines about a topic, for people.
    std::string describe(pw_topic topic) const { return ask<const char *>(pw_describe, topic); }

    // A line for each of up to `most` pending timers: of one owner and of one kind, if those are given.
    std::string describe_timers(size_t most, OwnerId owner = {}, const char *kind = nullptr) const {
        return ask<const char *>(pw_describe_timers, kind, owner.native(), most);
    }

    // Starts the web console, and returns its URL.
    std::string start_console(const pw_console_config &settings = {}) {
        const char *url = nullptr;
        const pw_status status = core().call(pw_start_console, &settings, &url);
        if (status == PW_SYSTEM || status == PW_OUT_OF_RANGE) throw Error(status, describe(PW_LAST_PROBLEM));
        detail::check(status);
        return url;
    }

    // Says where overflows and warnings go, and exceptions too unless they have a handler. An empty one undoes it.
    void set_log(Log log) { core().set_log(std::move(log)); }

    // Says where exceptions from callbacks go, in place of the log or stderr. An empty one undoes it.
    void set_exception_handler(ExceptionHandler handler) { core().set_exception_handler(std::move(handler)); }

private:
    template <class Callback> struct Job {
        Callback callback;
        int64_t interval;

        static int run(pw_scheduler *, void *payload, int64_t *delay) {
            int result = PW_RETRY_AFTER;
            detail::Closure<Job>::run(payload, [&](Job &job, detail::Core &shared) {
                *delay = job.interval; // These two stand if it throws.
                const Outcome outcome = job.call();
                *delay = shared.ticks(outcome.delay_);
                result = outcome.outcome_;
            });
            return result;
        }

        Outcome call() {
            if constexpr (std::is_void_v<decltype(callback())>) {
                callback();
                return Outcome::done();
            } else {
                return callback();
            }
        }
    };

    detail::Core &core() const { return core_ ? *core_ : throw Error(PW_CLOSED); }

    void close() noexcept {
        if (core_) detail::Core::close(core_);
    }

    template <class Answer, class Function, class... Arguments>
    Answer ask(Function function, Arguments... arguments) const {
        Answer answer{};
        detail::check(core().call(function, arguments..., &answer));
        return answer;
    }

    template <class Function, class... Arguments>
    bool call_if_pending(Function function, TimerId id, Arguments... arguments) const {
        const pw_status status = id && core_ ? core_->call(function, id.native(), arguments...) : PW_FINISHED;
        if (status == PW_FINISHED || status == PW_CLOSED) return false;
        detail::check(status);
        return true;
    }

    template <class Callback, class Add> void keep(const char *family, const char *name, Callback callback, Add add) {
        core().keep(family, name, detail::Closure<Callback>::make(core(), name, std::move(callback)), add);
    }

    std::shared_ptr<detail::Core> core_;
};

} // namespace pulsewheel

template <class Native> struct std::hash<pulsewheel::detail::Id<Native>> {
    size_t operator()(pulsewheel::detail::Id<Native> id) const noexcept {
        // Ids differ in few bits, and many tables look only at the lowest or the highest.
        constexpr uint64_t odd = 0x9e3779b97f4a7c15;
        const uint64_t mixed = (id.native().bits[0] ^ id.native().bits[1] * odd) * odd;
        return static_cast<size_t>(mixed ^ mixed >> 32);
    }
};

#endif // PULSEWHEEL_HPP
