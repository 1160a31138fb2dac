#pragma once

#include "tests/support/workspace.hpp"

namespace oscar::test {

/// For tests of whole runs of the program, on a film with physics and a trail: three stretches, and no two
/// frames alike.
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
    /// Shell words that wait until the cache holds so many frames.
    static std::string until_cached(int count);
};

}  // namespace oscar::test
