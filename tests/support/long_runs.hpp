#pragma once

// A fixture for tests of whole runs of the program, on a film with physics and a trail. The film has three
// stretches, and no two frames are alike.

#include "tests/support/workspace.hpp"

namespace oscar::test {

class LongRuns : public Workspace {
protected:
    static constexpr int frames = 144;

    void SetUp() override;
    /// The numbers of pictures that `oscar ARGUMENTS` has drawn and reused. It must succeed.
    static std::pair<int, int> counts_of(const std::string& arguments, const std::string& launcher = "");
    static int drawn_by(const std::string& arguments, const std::string& launcher = "") {
        return counts_of(arguments, launcher).first;
    }
    static std::string hash_of_file(const std::string& path);
    static int entries_on(const std::string& shelf);
    /// A shell loop that waits until the cache holds `count` frames.
    static std::string until_cached(int count);
};

}  // namespace oscar::test
