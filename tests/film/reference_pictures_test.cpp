#include <cstdlib>
#include <filesystem>

#include "base/file.hpp"
#include "tests/support/rendering.hpp"

namespace oscar::test {
namespace {

/// How unlike two pictures look where they differ most: the distance in Oklab between the mean colours of
/// four by four pixels. About 0.02 can just be seen.
double worst_look(const Image& a, const Image& b) {
    const auto look = [](const Image& image, int left, int top) {
        Vec3 light(0);
        for (int i = 0; i < 16 * 3; ++i)
            light[i % 3] += light_at(image, left + i / 3 % 4, top + i / 12, i % 3) / 16;
        const Vec3 cones = light * Mat3(0.4122, 0.5363, 0.0514, 0.2119, 0.6807, 0.1074, 0.0883, 0.2817, 0.63);
        return glm::pow(cones, Vec3(1.0 / 3)) *
               Mat3(0.2105, 0.7936, -0.0041, 1.978, -2.4286, 0.4506, 0.0259, 0.7828, -0.8087);
    };
    double worst = 0;
    for (int y = 0; y + 4 <= a.size.height; y += 2) {
        for (int x = 0; x + 4 <= a.size.width; x += 2)
            worst = std::max(worst, glm::distance(look(a, x, y), look(b, x, y)));
    }
    return worst;
}

using ReferencePictures = Workspace;

/// Each script in tests/pictures has its picture beside it. To make one anew: oscar still NAME.osc
TEST_F(ReferencePictures, StillLookTheSame) {
    int count = 0;
    for (const auto& entry : std::filesystem::directory_iterator(source_path("tests/pictures"))) {
        if (entry.path().extension() != ".osc") continue;
        ++count;
#ifdef OSCAR_WITHOUT_VTK
        if (entry.path().stem() == "vtk") continue;
#endif
        const Image kept = decode(std::filesystem::path(entry.path()).replace_extension(".png")).at(0);
        const Outcome outcome = shell("oscar still --quiet -o now.png '" + entry.path().string() + "'");
        ASSERT_EQ(outcome.status, 0) << outcome.messages;
        const Image now = decode("now.png").at(0);
        ASSERT_EQ(now.size, kept.size);
        EXPECT_LT(worst_look(now, kept), 0.02) << entry.path();
    }
    EXPECT_GE(count, 4);
}

}  // namespace
}  // namespace oscar::test
