#include "tests/support/long_runs.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/cache_pruning.hpp"
#include "base/file.hpp"

namespace oscar::test {

void LongRuns::SetUp() {
    Workspace::SetUp();
    write("a.osc", R"(
        let seconds = 6; let title = ""; let tint = "tomato"; let side = 64;
        FLOOR new: ground;
        ACTOR new: die modeler= [BOX new!] color= "tomato" position= (0, 3, 0) body= [BODY new! bounce= 0.7 angular_velocity= (90, 0, 200)];
        TRAIL new! of= die;
        LABEL new! text= title;
        CAMERA new: eye position= (0, 3, 9) focal_point= (0, 1, 0);
        CUE new: flash start= 2.5 duration= 1 start_actions= { die color= tint; } end_actions= { die color= "tomato"; };
        SCENE new: film duration= seconds cues= flash tick_actions= { eye azimuth: 1; }
            renderers= [RAYTRACER new! size= (side, side * 3 / 4) shadows= false] start!;)");
}

std::pair<int, int> LongRuns::counts_of(const std::string& arguments, const std::string& launcher) {
    const Outcome outcome = shell(launcher + " oscar --quiet --stats stats.json " + arguments);
    EXPECT_EQ(outcome.status, 0) << arguments << outcome.messages;
    const auto stats = nlohmann::json::parse(read_file("stats.json"));
    return {stats["rendered"], stats["reused"]};
}

std::string LongRuns::hash_of_file(const std::string& path) {
    return hash_bytes(read_file(path)).hex();
}

int LongRuns::entries_on(const std::string& shelf) {
    return static_cast<int>(oscar::entries_in_section("cache/oscar", shelf.c_str()).size());
}

std::string LongRuns::until_cached(int count) {
#ifdef __SANITIZE_THREAD__
    constexpr int materials = 30'000;  // planning a long film takes minutes here
#else
    constexpr int polls = 3000;
#endif
    return fmt::format(
        "for i in $(seq {}); do [ $(ls cache/oscar/frames/*/* 2>/dev/null | wc -l) -lt {} ] || break; "
        "sleep 0.02; done; ",
        polls, count);
}

}  // namespace oscar::test
