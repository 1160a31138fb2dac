#include "classes/edit/scene_runs.hpp"

#include "classes/edit/run_brancher.hpp"
#include "classes/scene/playback.hpp"
#include "classes/scene/scene.hpp"
#include "classes/scene/scene_camera.hpp"
#include "director/dispatch.hpp"
#include "director/tasks.hpp"

namespace oscar::classes {
namespace {

/// The scene, preceded by the scenes that it continues, leaving out any that have run.
std::vector<Scene*> chain_of(Scene* scene) {
    std::vector<Scene*> chain;
    for (Scene* link = scene; link != nullptr && !link->is_over(); link = link->continues().get()) {
        if (std::ranges::count(chain, link) > 0)
            throw Error("these scenes continue each other in a circle").at(link->made_at());
        chain.insert(chain.begin(), link);
    }
    return chain;
}

/// The size of the scene's narrowest pane, which its cameras then frame for.
Size size_for(const Scene* scene, const std::vector<SceneUse>& uses, Size film) {
    std::optional<Size> narrowest;
    for (const SceneUse& use : uses) {
        const Size own = Area{.size = use.size_fraction}.pixels(film);
        if (use.scene == scene && (!narrowest || own.aspect() < narrowest->aspect())) narrowest = own;
    }
    return narrowest.value_or(film);
}

/// The fewest chains that hold all the scenes that are used and have not run.
std::vector<std::vector<Scene*>> chains_for(const std::vector<SceneUse>& uses) {
    const auto has = [](const std::vector<Scene*>& whole, const Scene* scene) {
        return std::ranges::count(whole, scene) > 0;
    };
    std::vector<std::vector<Scene*>> chains;
    for (const SceneUse& use : uses) {
        const std::vector<Scene*> chain = chain_of(use.scene);
        if (chain.empty() ||
            std::ranges::any_of(chains, [&](const auto& other) { return has(other, use.scene); }))
            continue;
        std::erase_if(chains, [&](const auto& other) { return has(chain, other.back()); });
        chains.push_back(chain);
    }
    return chains;
}

/// The scene with this serial, or null if it has been deleted.
Scene* find_scene(Director& director, Identity identity) {
    const std::vector<Object*> scenes = director.live_objects(*director.find_class(Scene::class_name));
    const auto found = std::ranges::find(scenes, identity, &Object::serial);
    return found != scenes.end() ? static_cast<Scene*>(*found) : nullptr;
}

/// Plays all chains but the last in branches, and then the last in this run.
class ChainsTask final : public Task {
public:
    explicit ChainsTask(std::vector<SceneChain> chains) : chains_(std::move(chains)) {}

    Step next(Director& director, const Value& /*last*/) override {
        for (; branches_done_ + 1 < chains_.size(); ++branches_done_) {
            auto result = director.service<RunBrancher>().advance_branch(chains_[branches_done_]);
            if (!result) return {Step::Kind::pause};
            std::ranges::move(result->reels, std::back_inserter(director.service<FilmResults>().reels));
            used_elsewhere_.insert(used_elsewhere_.end(), result->used.begin(), result->used.end());
        }
        while (!chains_.empty() && scenes_started_ < chains_.back().scenes.size()) {
            const auto& [identity, size] = chains_.back().scenes[scenes_started_++];
            Scene* scene = find_scene(director, identity);
            if (scene == nullptr) continue;
            scene->pane_size = size;
            return {Step::Kind::collect,
                    deliver(director, scene, Message::from_selector(director.symbols, "start!"), {})};
        }
        adopt_branches(director);
        return {Step::Kind::done, Value::boolean(true)};
    }

    void trace(Tracer& /*tracer*/) const override {}

private:
    /// Makes the objects here look as if the branches' scenes had run here.
    void adopt_branches(Director& director) const {
        for (Scene* scene : director.kept<Scene>()) {
            for (const SceneChain& chain : chains_) {
                if (std::ranges::count(chain.scenes, scene->serial(), &std::pair<Identity, Size>::first) > 0)
                    scene->mark_as_run();
            }
        }
        // Objects that the branches deleted still exist here, so release only those that would get a warning.
        for (const Object* object : director.kept<Object>()) {
            const bool is_watched = dynamic_cast<const Awaitable*>(object) != nullptr ||
                                    dynamic_cast<const ScenePhysics*>(object) != nullptr;
            if (is_watched && std::ranges::count(used_elsewhere_, object->serial()) > 0)
                director.release(*object);
        }
    }

    std::vector<SceneChain> chains_;
    std::size_t branches_done_ = 0;
    std::size_t scenes_started_ = 0;
    std::vector<Identity> used_elsewhere_;
};

/// A task that plays the chain for which this run was opened as a branch, and hands over the result.
Value play_as_branch(Director& director, const SceneChain& chain) {
    director.service<FilmResults>().reels.clear();
    std::vector<Identity> kept_before;
    for (const Object* object : director.kept<Object>()) kept_before.push_back(object->serial());
    const auto finish_branch = [&director, kept_before](const Value& /*result*/) {
        BranchResult result{std::move(director.service<FilmResults>().reels), kept_before};
        const std::vector<Object*> kept_now = director.kept<Object>();
        std::erase_if(result.used, [&](Identity identity) {
            return std::ranges::binary_search(kept_now, identity, {}, &Object::serial);
        });
        director.service<RunBrancher>().end_branch(std::move(result));
        // The branch is dropped at this pause, so the rest of its script never runs.
        return pausing_loop(director.heap, Value::boolean(false), [] { return false; });
    };
    return followed_by(director.heap, director.heap.make<ChainsTask>(std::vector{chain}), {}, finish_branch);
}

}  // namespace

Value run_scenes(Director& director, const std::vector<SceneUse>& uses, Size size) {
    const std::size_t editor = director.service<Playback>().editors_started++;
    for (const SceneUse& use : uses) {
        if (use.camera != nullptr) use.scene->extra_cameras.insert(use.camera->serial());
    }
    if (const SceneChain* wanted = director.service<RunBrancher>().reach_editor(editor))
        return play_as_branch(director, *wanted);

    std::vector<SceneChain> chains;
    for (const std::vector<Scene*>& scenes : chains_for(uses)) {
        SceneChain& chain = chains.emplace_back(SceneChain{.editor = editor});
        for (const Scene* scene : scenes)
            chain.scenes.emplace_back(scene->serial(), size_for(scene, uses, size));
    }
    return director.heap.make<ChainsTask>(std::move(chains));
}

}  // namespace oscar::classes
