// Branches: the runs that replay a journal as far as an editor, in order to play one of its scenes.
#include "base/assert.hpp"
#include "base/scoped_value.hpp"
#include "director/native/idle_rules.hpp"
#include "engine/run.hpp"

namespace oscar::engine {

void Run::open_branch(const classes::SceneChain& chain) {
    RunOptions options = options_;
    options.film.shots = ShotPolicy::skip;
    options.film.writes_takes = false;
    options.library = shared_library();
    options.inputs = std::make_shared<RecordedInputs>(options_.inputs->for_branch());
    options.step_monitor = director().execution.steps.monitor();
    branch_ = std::make_unique<Run>(output_, notices_, std::move(options));
    branch_->director().clients = director().clients;
    branch_->journal_.assign(journal_.begin(),
                             journal_.begin() + static_cast<std::ptrdiff_t>(statements_begun_));
    branch_->origin_.emplace(BranchOrigin{*this, chain, output_.is_muted});
}

std::optional<classes::BranchResult> Run::advance_branch(const classes::SceneChain& chain) {
    if (!branch_) open_branch(chain);
    try {
        branch_->resume_as_branch();
    } catch (...) {
        branch_.reset();
        throw;
    }
    if (!branch_->origin_.value().result) return std::nullopt;
    const std::unique_ptr<Run> ended = std::move(branch_);
    const Director::Active active(ended->director());
    idle_watch(director()).merge_from(idle_watch(ended->director()));
    return std::move(ended->origin_.value().result);
}

void Run::resume_as_branch() {
    const BranchOrigin& origin = origin_.value();
    const ScopedValue silence(output_.is_muted, output_.is_muted || !origin.has_reached_editor);
    try {
        do {
            if (!resume())
                throw Error(
                    "the script did not come to this editor when it was run again for one of its scenes");
        } while (!origin.has_reached_editor);
    } catch (const Error& error) {
        if (!origin.result || error.kind == Error::Kind::interrupted) throw;
    }
}

const classes::SceneChain* Run::reach_editor(std::size_t editor) {
    if (!origin_ || origin_->chain.editor != editor) return nullptr;
    origin_->has_reached_editor = true;
    output_.is_muted = origin_->was_muted;
    options_.film.shots = origin_->parent.settings().shots;
    return &origin_->chain;
}

void Run::end_branch(classes::BranchResult result) {
    OSCAR_ASSERT(origin_ && origin_->has_reached_editor, "only a branch that has come to its editor can end");
    origin_.value().result = std::move(result);
    output_.is_muted = external_inputs().is_disabled = true;
    // An editor that an action has started cannot pause, and the rest of the script must not run.
    if (!director().interpreter().can_pause()) throw Error("the branch has ended", Error::Kind::halted);
}

}  // namespace oscar::engine
