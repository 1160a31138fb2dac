#include "director/slots/input_recorder.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/scoped_value.hpp"

namespace oscar::inline director {
namespace {

void drop_input(Binding& reader, const SlotBase& slot) {
    auto* node = const_cast<DependencyNode*>(slot.dependency_node());
    if (node == nullptr || node->dependants.erase(&reader) == 0) return;
    // From the back, since a slot is mostly written just after it was read.
    reader.inputs.erase(std::find(reader.inputs.rbegin(), reader.inputs.rend(), node).base() - 1);
}

}  // namespace

InputRecorder::InputRecorder(std::function<void()> on_stale) {
    reader_.on_stale = std::move(on_stale);
}

void InputRecorder::run(const std::function<void()>& work) {
    ExecutionState& execution = *active_execution;
    reader_.forget_inputs();
    reader_.running = true;  // so that its own writes do not mark it
    try {
        const ScopedValue recording(execution.recorder, this);
        const ScopedValue reading(execution.binding_reads, &execution.recorded_reads);
        work();
    } catch (...) {
        finish();
        throw;
    }
    finish();
}

void InputRecorder::finish() {
    // A bound input that stayed stale would not pass the next change on.
    const ScopedValue<std::vector<DependencyNode*>*> unrecorded(active_execution->binding_reads, nullptr);
    for (const DependencyNode* input : std::vector(reader_.inputs)) {
        try {
            input->engine.refresh(*input);
        } catch (const Error& error) {
            if (error.kind >= Error::Kind::interrupted) break;  // any other shows at the slot's next read
        }
    }
    reader_.running = false;
    reader_.computed_at = active_execution->bindings->next_stamp();
    written_ = decltype(written_)();
}

void InputRecorder::saw_read(DependencyNode& node) {
    if (node.dependants.insert(&reader_).second) reader_.inputs.push_back(&node);
}

void InputRecorder::saw_write(const SlotBase& slot) {
    written_.insert(&slot);
    drop_input(reader_, slot);
}

void InputRecorder::drop_everywhere(const SlotBase& slot) {
    const DependencyNode* node = slot.dependency_node();
    if (node == nullptr) return;
    for (Binding* reader : std::vector(node->dependants.begin(), node->dependants.end())) {
        if (reader->on_stale) drop_input(*reader, slot);
    }
}

}  // namespace oscar::inline director
