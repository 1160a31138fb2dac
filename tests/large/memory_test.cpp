// Tests the caches' budget of memory, parallel loops and mapped files.

#include <gmock/gmock.h>
#include <oneapi/tbb/parallel_for.h>

#include <filesystem>
#include <thread>

#include "base/archive.hpp"
#include "base/cache.hpp"
#include "base/file.hpp"
#include "base/for_each_block.hpp"
#include "base/linux/memory_limit.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

struct Weight {
    std::size_t size;
    std::size_t bytes() const { return size; }
};

class Memory : public Workspace {
protected:
    void TearDown() override {
        set_memory_budget(0);
        Workspace::TearDown();
    }

    /// Whether the value had to be made.
    static bool makes(Cache& cache, int key) {
        bool was_made = false;
        cache.get(hash_of(key), [&] { return was_made = true, Weight{std::size_t{1} << 40}; });
        return was_made;
    }
};

TEST_F(Memory, CachesShareOneBudgetAndTheOldestValueGoesFirst) {
    set_memory_budget((std::uint64_t{9} << 40) / 2);
    Cache first({.max_held = 100});
    Cache second({.max_held = 100});
    for (const int key : {1, 2, 3}) makes(first, key);
    for (const int key : {1, 2}) makes(second, key);
    EXPECT_FALSE(makes(first, 2));
    EXPECT_FALSE(makes(second, 1));
    EXPECT_TRUE(makes(first, 1));
    // What the next frame needs stays, however small the budget.
    set_memory_budget(1);
    makes(second, 7);
    EXPECT_FALSE(makes(second, 7));
    EXPECT_FALSE(makes(first, 1));
    EXPECT_TRUE(makes(first, 2));
}

TEST_F(Memory, ThreadsThatAskForOneValueMakeItOnceAndAFailureIsNotKept) {
    Cache cache({});
    EXPECT_THROW(cache.get({}, []() -> Weight { throw Error("no"); }), Error);
    std::atomic<int> made = 0;
    std::atomic<std::size_t> sum = 0;
    for_each_index(64, [&](std::size_t /*index*/) {
        sum += cache
                   .get({},
                        [&] {
                            ++made;
                            std::atomic<std::size_t> count = 0;
                            for_each_item(1'000'000, [&](std::size_t /*item*/) { ++count; });
                            return Weight{count};
                        })
                   ->size;
    });
    EXPECT_EQ(made, 1);
    EXPECT_EQ(sum, 64'000'000);
}

TEST_F(Memory, ALoopRunsToItsEndThoughTheWorkAroundItIsCancelled) {
    std::atomic<std::size_t> count = 0;
    tbb::task_group_context context;
    const auto cancel_and_count = [&](int /*index*/) {
        context.cancel_group_execution();
        for_each_index(1000, [&](std::size_t /*index*/) { ++count; });
    };
    tbb::parallel_for(0, 1, cancel_and_count, context);
    EXPECT_EQ(count, 1000);
}

TEST_F(Memory, TheLimitIsTheLeastOfTheMachinesAndTheCgroups) {
    const std::uint64_t machine = memory_limit("nowhere");
    EXPECT_GT(machine, 1U << 28);
    shell(
        "mkdir -p two/proc/self two/sys/fs/cgroup/job/task one/proc/self one/sys/fs/cgroup/memory/job;"
        "echo 0::/job/task > two/proc/self/cgroup; cd two/sys/fs/cgroup; echo max > job/task/memory.max;"
        "echo 5000000 > job/memory.max; cd ../../../../one; printf '5:cpu:/x\\n4:memory:/job\\n0::/\\n' > "
        "proc/self/cgroup;"
        "cd sys/fs/cgroup/memory; echo 7000000 > job/memory.limit_in_bytes; echo 9223372036854771712 > "
        "memory.limit_in_bytes");
    EXPECT_EQ(memory_limit("two"), 5'000'000);
    EXPECT_EQ(memory_limit("one"), 7'000'000);
}

TEST_F(Memory, AFileThatIsCutShortWhileItIsMappedReadsAsZeros) {
    write("long", std::string(3 << 20, 'x'));
    const Bytes bytes = File::open("long").map(5, 2 << 20);
    EXPECT_EQ(bytes.view.size(), 2 << 20);
    std::filesystem::resize_file("long", 1 << 20);
    EXPECT_EQ(std::ranges::count(bytes.view, 'x'), (1 << 20) - 5);
    EXPECT_EQ(bytes.view.back(), '\0');
}

}  // namespace
}  // namespace oscar::test
