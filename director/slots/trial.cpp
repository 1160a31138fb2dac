#include "director/slots/trial.hpp"

#include <string>

#include "base/assert.hpp"
#include "base/error.hpp"

namespace oscar::inline director {

Trial::Trial() {
    OSCAR_ASSERT(!is_running(), "trials do not nest");
    active_execution->trial = this;
    keep(active_execution->changes);
}

Trial::~Trial() {
    active_execution->trial = nullptr;
    while (!undos_.empty()) undos_.pop_back();
}

void Trial::forbid(const char* action) {
    if (is_running()) throw Error(std::string("between two ticks, a setter may not ") + action);
}

void Trial::on_end(std::function<void()> undo) {
    struct Call final : Undo {
        explicit Call(std::function<void()> action) : call(std::move(action)) {}
        ~Call() override { call(); }

        std::function<void()> call;
    };
    if (is_running()) add(std::make_unique<Call>(std::move(undo)));
}

void Trial::add(std::unique_ptr<Undo> undo) {
    active_execution->trial->undos_.push_back(std::move(undo));
}

}  // namespace oscar::inline director
