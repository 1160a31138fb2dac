#include "director/slots/input_watch.hpp"

#include <algorithm>
#include <exception>

#include "base/error.hpp"
#include "base/scoped_value.hpp"

namespace oscar::inline director {

InputWatch::InputWatch() {
    reader_.running = true;  // so that no change marks it
}

void InputWatch::run(const std::function<void()>& work) {
    // What was read on the way to an error counts too, since the caller may go on from that.
    std::exception_ptr failure;
    const auto read_into = [&](std::vector<DependencyNode*>& reads) {
        reads.clear();
        const ScopedValue reading(active_execution->binding_reads, &reads);
        try {
            work();
        } catch (const Error&) {
            failure = std::current_exception();
        }
    };
    read_into(reads_);
    std::erase_if(reads_, [&](const DependencyNode* read) { return read->dependants.contains(&reader_); });
    if (!reads_.empty()) {
        // Variables that the code makes for itself are new at each call, and there would be no end of them.
        std::vector<DependencyNode*> again;
        read_into(again);
        std::ranges::sort(again);
        for (DependencyNode* read : reads_) {
            if (!std::ranges::binary_search(again, read) || !read->dependants.insert(&reader_).second)
                continue;
            reader_.inputs.push_back(read);
            reader_.computed_at = read->engine.next_stamp();
        }
    }
    if (failure) std::rethrow_exception(failure);
}

void InputWatch::observe() const {
    for (DependencyNode* input : reader_.inputs) input->note_read();
}

}  // namespace oscar::inline director
