// A boss script, as an MMO emulator would have it. A raid wipes to the enrage, comes back stronger, and wins.
//
// The script keeps no list of its timers. Each hangs in a tree of owners, and ends with its branch:
//
//   boss ── fight ─┬─ actions ── phase    a cast holds `actions`; a new phase replaces `phase`
//                  └─ whelps              a wipe or a kill ends `fight`
#include <pulsewheel.hpp>

#include <cstdio>
#include <cstdlib>
#include <list>

using namespace std::chrono_literals;
using pulsewheel::after;
using pulsewheel::Fired;
using pulsewheel::Owner;
using pulsewheel::Scheduler;

constexpr uint32_t ticks_a_second = 20;

struct Map {
    // With no time budget, the fight goes the same way on any machine.
    Scheduler scheduler{ticks_a_second, {{PW_TIME_BUDGET_US, 0}}};
    uint64_t last_guid = 0;

    void announce(const char *text) const {
        std::printf("%6.1f s  %s\n", static_cast<double>(scheduler.now()) / ticks_a_second, text);
    }
};

struct Unit {
    Unit(Map &map, int full_health) : health(full_health), owner(map.scheduler.add_owner(++map.last_guid)) {}
    Unit(Unit &&) = delete; // Lambdas hold its address.

    int health;
    Owner owner;
};

// What happened, so that main can check it.
struct Tally {
    int cleaves = 0, cleaves_after_phase_one = 0, meteors = 0, swings_while_casting = 0;
    int whelp_bites = 0, burn_damage = 0, enrages = 0, wipes = 0;
};

class CinderWarden : public Unit {
public:
    static constexpr int full_health = 10'000;

    CinderWarden(Map &map, Tally &tally) : Unit(map, full_health), map_(map), tally_(tally) {}

    bool in_combat() const { return fight_.alive(); }

    void pull(Unit &victim) {
        map_.announce("\"Who stirs the ashes?\"");
        victim_ = &victim;
        fight_ = owner.add_child(Fight);
        actions_ = fight_.add_child(Actions);
        actions_.schedule("swing", after(2s).every(2s).target(victim.owner), [this] { swing(); });
        actions_.schedule("meteor", after(15s).every(20s), [this] { cast_meteor(); });
        // It is not an action, so no cast puts it off, and no haste brings it on.
        fight_.schedule("enrage", after(90s), [this] { enrage(); });
        begin_phase_one();
    }

    void take_damage(int amount) {
        if (!in_combat()) return; // It evades.
        const int before = health;
        health -= amount;
        const auto fell_to = [&](int percent) {
            return before * 100 > full_health * percent && health * 100 <= full_health * percent;
        };
        if (fell_to(60)) begin_phase_two();
        if (fell_to(25)) begin_phase_three();
        if (fell_to(0)) end_fight("The Warden crumbles, and its whelps with it.");
    }

private:
    enum Part : uint64_t { Fight, Actions, PhaseOne, PhaseTwo, PhaseThree };
    enum Aura : uint64_t { Burning };

    void begin_phase_one() {
        phase_ = actions_.add_child(PhaseOne);
        phase_.schedule("cleave", after(5s).every(8s).jitter(1s), [this] {
            ++(health * 100 > full_health * 60 ? tally_.cleaves : tally_.cleaves_after_phase_one);
            hit(60);
        });
    }

    void begin_phase_two() {
        map_.announce("\"Rise, my brood!\"");
        phase_ = actions_.add_child(PhaseTwo); // The old phase goes, and the cleave with it.
        phase_.schedule("summon", after(1s).every(6s).times(3), [this] { summon_whelp(); });
    }

    void begin_phase_three() {
        map_.announce("The Warden flares, and acts half as fast again.");
        phase_ = actions_.add_child(PhaseThree);
        actions_.set_time_scale(1.5);
        phase_.schedule("ignite", after(1s), [this] {
            ignite();
            return health * 10 > full_health ? 9s : 6s; // It chooses its own cooldown.
        });
    }

    void swing() {
        tally_.swings_while_casting += is_casting_;
        hit(is_enraged_ ? 5'000 : 20);
    }

    // The cast is one timer. While it is pending, the actions that fall due wait for it.
    void cast_meteor() {
        map_.announce("The Warden begins to cast Meteor.");
        is_casting_ = true;
        fight_.schedule("meteor lands", after(3s).holding(actions_), [this] {
            is_casting_ = false;
            ++tally_.meteors;
            hit(150);
        });
    }

    void summon_whelp() {
        map_.announce("A whelp hatches.");
        Unit &whelp = whelps_.emplace_back(map_, 300);
        whelp.owner.set_parent(fight_);
        whelp.owner.schedule("bite", after(1500ms).every(1500ms).target(victim_->owner), [this] {
            ++tally_.whelp_bites;
            hit(5);
        });
    }

    // The victim owns the burn, so it outlasts the boss. The key keeps it from stacking.
    void ignite() {
        if (victim_->owner.find(Burning)) return;
        map_.announce("The raid is set alight.");
        const auto burn = [&victim = *victim_, &tally = tally_](const Fired &fired) {
            const int damage = 10 * static_cast<int>(1 + fired.missed);
            victim.health -= damage;
            tally.burn_damage += damage;
        };
        victim_->owner.schedule("burn", after(2s).every(2s).beats(8).key(Burning), burn);
    }

    void enrage() {
        map_.announce("\"Enough!\"");
        is_enraged_ = true;
        ++tally_.enrages;
    }

    void hit(int damage) {
        victim_->health -= damage;
        if (victim_->health > 0) return;
        ++tally_.wipes;
        end_fight("The raid has wiped. The Warden walks home.");
        health = full_health;
    }

    // A wipe comes here from one of the timers that this cancels, which is safe.
    void end_fight(const char *text) {
        map_.announce(text);
        fight_.reset();
        whelps_.remove_if([](const Unit &whelp) { return !whelp.owner.alive(); });
        is_casting_ = is_enraged_ = false;
    }

    Map &map_;
    Tally &tally_;
    Unit *victim_ = nullptr;
    bool is_casting_ = false, is_enraged_ = false;
    std::list<Unit> whelps_;
    Owner fight_, actions_, phase_;
};

static void expect(bool is_so, const char *claim) {
    if (is_so) return;
    std::fprintf(stderr, "expected that %s\n", claim);
    std::exit(EXIT_FAILURE);
}

// Runs until the boss is out of combat. A server would tick from its own loop, as `pace` says.
static void attempt(Map &map, CinderWarden &boss, Unit &raid, int damage_a_second) {
    boss.pull(raid);
    const auto attack = raid.owner.schedule("attack", after(1s).every(1s).target(boss.owner),
                                            [&boss, damage_a_second] { boss.take_damage(damage_a_second); });
    for (auto left = map.scheduler.ticks(5min); boss.in_combat(); --left) {
        expect(left > 0, "the fight ends");
        map.scheduler.tick();
    }
    map.scheduler.cancel(attack);
}

int main() {
    Map map;
    Tally tally;
    CinderWarden boss(map, tally);
    // A script's exception would only be logged, and the server would go on. Here it should fail the run.
    map.scheduler.set_exception_handler([](std::string_view, std::exception_ptr) { expect(false, "nothing throws"); });

    Unit weak_raid(map, 5'000);
    attempt(map, boss, weak_raid, 60);
    expect(tally.enrages == 1 && tally.wipes == 1, "the weak raid wipes to the enrage");
    expect(tally.meteors == 4 && tally.cleaves == 8, "abilities keep their cooldowns");
    expect(boss.health == CinderWarden::full_health && map.scheduler.size() == 0, "a wipe resets everything");

    tally = {};
    Unit strong_raid(map, 5'000);
    attempt(map, boss, strong_raid, 200);
    expect(boss.health == 0 && tally.enrages == 0 && tally.wipes == 0, "the strong raid wins before the enrage");
    expect(tally.swings_while_casting == 0 && tally.meteors == 2, "a cast holds the other actions");
    expect(tally.cleaves == 2 && tally.cleaves_after_phase_one == 0, "a phase takes its abilities with it");
    expect(tally.whelp_bites > 0 && map.scheduler.size() == 1, "only the burn outlasts the boss");

    for (auto left = map.scheduler.ticks(1min); left > 0; --left) map.scheduler.tick();
    expect(tally.burn_damage == 80 && map.scheduler.size() == 0, "one burn runs its eight beats");
}
