#include "formats/models/model_data.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/interrupt.hpp"
#include "base/text.hpp"

namespace oscar::formats {

int ModelData::add_node(ModelNode node) {
    constexpr std::size_t max_nodes = 200'000;
    check_interrupt();
    if (nodes.size() == max_nodes) throw Error("this model has more than 200,000 parts");
    nodes.push_back(std::move(node));
    return static_cast<int>(nodes.size()) - 1;
}

void ModelData::add_mesh(int node, ModelMesh mesh) {
    if (mesh.facets.points.empty()) return;
    nodes.at(node).meshes.push_back(meshes.size());
    meshes.push_back(std::move(mesh));
}

void ModelData::warn(const Diagnostic& diagnostic) {
    if (std::ranges::count(info.remarks, diagnostic.message, &Remark::text) == 0)
        info.remarks.push_back({diagnostic.message, diagnostic.location.file, diagnostic.location.line});
}

void ModelData::note(const ModelFile& file, const std::string& text) {
    if (std::ranges::count(info.remarks, text, &Remark::text) == 0)
        info.remarks.push_back({text, file.path, 0, false});
}

void ModelData::note_animations(const ModelFile& file, std::size_t count) {
    if (count > 0) note(file, "the model is shown at rest, without its " + counted(count, "animation"));
}

int add_picture(ModelData& model, const ModelFile& from, const std::string& name) {
    const auto known = std::ranges::find(model.pictures, name, &ModelPicture::name);
    if (known != model.pictures.end()) return static_cast<int>(known - model.pictures.begin());
    std::optional<ModelFile> file = from.find_relative(name);
    if (!file) {
        model.warn(
            Diagnostic("the texture `" + name + "` is missing, so its faces are plain").in_file(from.path));
        return -1;
    }
    model.pictures.push_back({name, std::move(file->bytes)});
    return static_cast<int>(model.pictures.size()) - 1;
}

void copy_used_points(geometry::Facets& facets, const std::vector<Vec3>& shared) {
    std::unordered_map<std::uint32_t, std::uint32_t> new_index;
    facets.points.clear();
    const auto renumber = [&](auto& corners) {
        for (std::uint32_t& corner : corners) {
            const auto [entry, is_new] = new_index.try_emplace(corner, facets.points.size());
            if (is_new) facets.points.push_back(shared[corner]);
            corner = entry->second;
        }
    };
    std::ranges::for_each(facets.triangles, renumber);
    std::ranges::for_each(facets.lines, renumber);
}

}  // namespace oscar::formats
