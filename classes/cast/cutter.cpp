#include "classes/cast/cutter.hpp"

#include "classes/cast/actor.hpp"

namespace oscar::classes {

void cut_actors(std::span<Cutter* const> cutters, std::vector<const Actor*> owners,
                std::vector<Instance>& instances) {
    const std::size_t first = instances.size() - owners.size();
    for (const Cutter* cutter : cutters) {
        const Actor* top = cutter->cut_actor();
        if (top == nullptr) continue;
        const std::function<bool(const Actor*)> is_top = [&](const Actor* actor) { return actor == top; };
        std::vector<std::size_t> chosen;
        for (std::size_t i = 0; i < owners.size(); ++i) {
            if (owners[i]->ancestry(is_top).back() == top) chosen.push_back(first + i);
        }
        for (const std::size_t source : cutter->cut(instances, chosen, top->world_transform()))
            owners.push_back(owners[source - first]);
    }
}

}  // namespace oscar::classes
