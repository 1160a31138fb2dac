#include "director/native/class_builder.hpp"
#include "director/save_instructions.hpp"
#include "director/schedule.hpp"
#include "director/tasks.hpp"

namespace oscar::classes {
namespace {

class Script final : public Awaitable {
public:
    static constexpr const char* class_name = "SCRIPT";

    Script() = default;
    /// A script that is only there to be copied gets no warning.
    Script(const Script& original) : Awaitable(original), run(original.run) {
        original.director().release(original);
    }

    void start() {
        if (run().is_empty())
            throw Error(description() + " has nothing to run").hint("give it `run= { ... }` first");
        exit();
        director().release(*this);
        routine_ = &director().schedule().start(*this, run_in_turn(director().heap, run().blocks(), this));
        starts_.modify([](bool) {});
    }
    double time() const {
        starts_.observe();
        return routine_ != nullptr ? director().schedule().time_of(*routine_) : 0;
    }
    void exit() {
        if (routine_ != nullptr) director().schedule().stop(*routine_);
    }
    /// A script that ends itself goes no further.
    Value exit_now() {
        exit();
        return routine_ != nullptr && director().schedule().is_executing(*routine_) ? Value::suspension()
                                                                                    : Value(this);
    }

    bool is_over() const override { return routine_ != nullptr && routine_->has_ended(); }

    void on_copied(const Object& original, bool is_part, Copier& /*copier*/) override {
        const auto& other = static_cast<const Script&>(original);
        if (is_part && other.routine_ != nullptr && !other.is_over()) start();
    }
    void on_deleted() override { exit(); }
    void trace(Tracer& tracer) const override {
        Awaitable::trace(tracer);
        tracer.mark(routine_);
    }

    void on_save(SaveInstructions& instructions) const override {
        if (routine_ == nullptr || is_over()) return;
        if (director().schedule().is_running())
            instructions.unsaved.emplace_back("how far it has got");
        else
            instructions.send_last(*this, "start!");
    }

    Slot<Action> run;

private:
    Routine* routine_ = nullptr;
    Slot<bool> starts_;  ///< Changes at each start.
};

}  // namespace

void declare_script(Director& director) {
    ClassBuilder<Script>(director, "OBJECT", "Statements that run alongside a scene, and can `wait`.")
        .kept()  // until it is started, so that one which never is can get its warning
        .slot("run", &Script::run, "What it does.")
        .method("start!", &Script::start, "Starts it from its beginning: now, or with the next scene.")
        .method("time?", &Script::time, "Seconds since it was started. They stop when it ends.")
        .method("exit!", &Script::exit_now, "Ends it now.");
}

}  // namespace oscar::classes
