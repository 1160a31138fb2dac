#include "base/for_each_index.hpp"

#include <oneapi/tbb/parallel_for.h>

#include <atomic>
#include <mutex>

#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/run_files.hpp"

namespace oscar::inline base {

void for_each_index(std::size_t count, const std::function<void(std::size_t)>& work) {
    if (count == 1) return work(0);
    std::mutex mutex;
    std::atomic<std::size_t> first_failed = count;
    std::exception_ptr failure;
    const RunFiles* const files = RunFiles::current();
    tbb::parallel_for(std::size_t{0}, count, [&](std::size_t index) {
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
    });
    if (failure) std::rethrow_exception(failure);
}

}  // namespace oscar::inline base
