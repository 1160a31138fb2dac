#include <fmt/core.h>

#include "tests/support/class_trial.hpp"

// C3: after a change to any slot, a cached film equals a cold one. The slots come from the class
// declarations.

namespace oscar::test {
namespace {

class EverySlot : public ClassTrial {
protected:
    static bool fits(Director& director, const SlotInfo& slot, const std::string& text) {
        try {
            const Value value = director.send(&director.make(*director.find_class("PARSER")),
                                              "evaluate:", director.heap.text(text));
            if (slot.limits) slot.limits->check(value, slot.name);
            slot.normalise(director.heap, value);
            return true;
        } catch (const Error&) {
            return false;
        }
    }

    static std::vector<std::string> values_for(Director& director, const SlotInfo& slot) {
        std::vector<std::string> values;
        for (std::size_t at = 0; slot.type.find("one of") != std::string::npos &&
                                 (at = slot.type.find('"', at)) != std::string::npos;) {
            const std::size_t end = slot.type.find('"', at + 1) + 1;
            values.push_back(slot.type.substr(at, end - at));
            at = end;
        }
        for (const char* value : {"true", "false", "0.3", "2", "40", "(0.9, 0.2, 0.4)", "(0.2, 0.7)",
                                  "(0.8, 0.6, 0, 0)", "'y'", "'magma'", "'card.png'", "[SPHERE new!]"})
            values.emplace_back(value);
        std::erase_if(values, [&](const std::string& text) { return !fits(director, slot, text); });
        values.resize(std::min<std::size_t>(values.size(), 5));
        return values;
    }
};

TEST_F(EverySlot, C3_ChangesACachedFilmAsItDoesAColdOne) {
    QuietSession declarations;
    std::map<const SlotInfo*, int> tries;
    constexpr int most_tries = 4;
    int changed_the_picture = 0;
    for (const Class* type : declarations.director().classes()) {
        if (type->traits.make == nullptr || is_other_renderer(*type)) continue;
        const std::optional<std::string> plain = film_of(script_for(*type, ""), "cache");
        EXPECT_TRUE(plain) << type->name() << " needs a setting in which it makes a film: " << last_error;
        for (const SlotInfo* slot : type->slots()) {
            // A growing file is the same data, after a wait.
            if (!plain || !slot->is_listed || slot->name == "growing_file" || ++tries[slot] > most_tries)
                continue;
            int accepted = 0;
            for (const std::string& value : values_for(declarations.director(), *slot)) {
                const std::string script = script_for(*type, fmt::format("it {}= {};", slot->name, value));
                const std::optional<std::string> cold = film_of(script, "");
                if (cold && cold != plain) {
                    EXPECT_TRUE(film_of(script, "cache") == cold) << script;
                    tries[slot] = most_tries;
                    ++changed_the_picture;
                    break;
                }
                if (cold && ++accepted == 2) break;
            }
        }
    }
    RecordProperty("slots", changed_the_picture);
    EXPECT_GT(changed_the_picture, 200);
}

}  // namespace
}  // namespace oscar::test
