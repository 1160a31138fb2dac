#include "classes/edit/scene_runs.hpp"

#include "base/temporarily.hpp"
#include "classes/scene/camera.hpp"
#include "classes/scene/scene.hpp"
#include "director/output.hpp"
#include "stage/production.hpp"

namespace oscar {
namespace {

/// A scene, after those that it continues and that have not run.
std::vector<Scene*> chain_of(Scene* scene) {
    std::vector<Scene*> chain;
    for (Scene* link = scene; link != nullptr && !link->is_over(); link = link->continues().get()) {
        if (std::ranges::count(chain, link) > 0)
            throw Error("these scenes continue each other in a circle").at(link->made_at());
        chain.insert(chain.begin(), link);
    }
    return chain;
}

/// That of its narrowest pane, which its cameras then frame for.
Size size_for(const Scene* scene, const std::vector<SceneUse>& uses, Size film) {
    std::optional<Size> narrowest;
    for (const SceneUse& use : uses) {
        const Size own = Area{.size = use.share}.pixels(film);
        if (use.scene == scene && (!narrowest || own.aspect() < narrowest->aspect())) narrowest = own;
    }
    return narrowest.value_or(film);
}

void run_here(Director& director, const Errand& errand) {
    Production& production = director.service<Production>();
    for (const auto& [identity, size] : errand.scenes) {
        const Temporarily sized(production.overrides.size, std::optional(size));
        const std::vector<Object*> scenes = director.living(*director.find_class(Scene::class_name));
        const auto scene = std::ranges::find(scenes, identity, &Object::serial);
        if (scene != scenes.end()) director.send(*scene, "start!");
    }
}

/// The script is being run again, and has come to the editor that asked for that.
[[noreturn]] void finish_errand(Director& director, Errand& errand) {
    Production& production = director.service<Production>();
    production.on_errand();
    production.reels.clear();
    for (const Object* object : director.kept<Object>()) errand.used.push_back(object->serial());
    run_here(director, errand);
    const std::vector<Object*> after = director.kept<Object>();
    std::erase_if(errand.used, [&](Identity identity) {
        return std::ranges::binary_search(after, identity, {}, &Object::serial);
    });
    errand.reels = std::move(production.reels);
    errand.is_done = true;
    throw Error("the errand is done", Error::Kind::halted);
}

}  // namespace

void run_scenes(Director& director, const std::vector<SceneUse>& uses, Size size) {
    Production& production = director.service<Production>();
    const std::size_t editor = production.editors_started++;
    for (const SceneUse& use : uses) {
        if (use.camera != nullptr) use.scene->extra_cameras.insert(use.camera->serial());
    }
    if (production.errand != nullptr && production.errand->editor == editor)
        finish_errand(director, *production.errand);

    std::vector<std::vector<Scene*>> chains;
    for (const SceneUse& use : uses) {
        const std::vector<Scene*> chain = chain_of(use.scene);
        const auto has = [](const std::vector<Scene*>& whole, const Scene* scene) {
            return std::ranges::count(whole, scene) > 0;
        };
        if (chain.empty() ||
            std::ranges::any_of(chains, [&](const auto& other) { return has(other, use.scene); }))
            continue;
        std::erase_if(chains, [&](const auto& other) { return has(chain, other.back()); });
        chains.push_back(chain);
    }
    std::vector<Identity> used;
    for (const std::vector<Scene*>& chain : chains) {
        Errand errand{.editor = editor};
        for (const Scene* scene : chain)
            errand.scenes.emplace_back(scene->serial(), size_for(scene, uses, size));
        &chain == &chains.back() ? run_here(director, errand) : production.services.run_errand(errand);
        std::ranges::move(errand.reels, std::back_inserter(production.reels));
        used.insert(used.end(), errand.used.begin(), errand.used.end());
    }
    for (const std::vector<Scene*>& chain : chains) {
        for (Scene* scene : chain) scene->count_as_run();
    }
    // What those scenes have deleted is still here, and only what would get a warning is let go.
    for (const Object* object : director.kept<Object>()) {
        const bool is_watched = dynamic_cast<const Awaitable*>(object) != nullptr ||
                                dynamic_cast<const ScenePhysics*>(object) != nullptr;
        if (is_watched && std::ranges::count(used, object->serial()) > 0) director.release(*object);
    }
}

}  // namespace oscar
