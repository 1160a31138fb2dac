#include "base/for_each_index.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <mutex>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/run_files.hpp"

namespace oscar::inline base {

void for_each_index(std::size_t count, const std::function<void(std::size_t)>& work) {
    if (count == 1) return work(0);
    if (count == 0) return;
    std::mutex mutex;
    std::atomic<std::size_t> first_failed = count;
    std::exception_ptr failure;
    const RunFiles* const files = RunFiles::current();
    const auto try_index = [&](std::size_t index) {
        const RunFiles::Active for_run(files);
        check_interrupt();
        try {
            if (index < first_failed) work(index);
        } catch (const Error&) {
            const std::scoped_lock lock(mutex);
            if (index > first_failed) return;
            first_failed = index;
            failure = std::current_exception();
        }
    };
    // A failure elsewhere must not cancel the loop, since the caller goes on to use its results.
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, count, try_index, context); });
    if (failure) std::rethrow_exception(failure);
}

std::size_t thread_count() {
    return std::min<std::size_t>(
        tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism),
        tbb::this_task_arena::max_concurrency());
}

}  // namespace oscar::inline base
