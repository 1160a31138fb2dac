#include <fmt/core.h>

#include <deque>
#include <map>

#include "base/interrupt.hpp"
#include "base/scoped_value.hpp"
#include "formats/models/model_formats.hpp"
#include "formats/models/rib_shapes.hpp"
#include "geometry/modelling/solids.hpp"

namespace oscar::formats {
namespace {

/// Consecutive requests of one file.
struct RequestRange {
    const RibFile* file = nullptr;
    std::span<const RibRequest> requests;
};

struct Attributes {
    Mat4 transform{1};
    ModelMaterial material;
    RibPatchState patches;
    int node = 0;
    bool is_in_detail_range = true;
};

/// What a `Begin` has opened.
struct Block {
    std::string kind;
    Attributes saved;
    const RibFile* file;
    const RibRequest* opener;
    std::vector<geometry::Facets> solids;  ///< In a solid: its operands so far.
};

Mat4 skew_of(const std::vector<double>& n) {
    const Vec3 moved = unit_or_zero({n[1], n[2], n[3]});
    const Vec3 along = unit_or_zero({n[4], n[5], n[6]});
    const Vec3 across = unit_or_zero(moved - along * glm::dot(moved, along));
    const double angle = std::atan2(glm::dot(moved, along), glm::dot(moved, across));
    return Mat3(1) +
           glm::outerProduct(along, across) * (std::tan(angle + glm::radians(n[0])) - std::tan(angle));
}

class RibInterpreter {
public:
    ModelData read(const ModelFile& file) {
        start_world();
        const RibFile& main = files_.emplace_back(file);
        run({&main, main.requests});
        if (!blocks_.empty())
            throw blocks_.back()
                .file
                ->error(fmt::format("the file ends before the `{}End` of this", blocks_.back().kind),
                        *blocks_.back().opener)
                .hint("it may have been cut short");
        if (worlds_ > 1)
            model_.info.remarks.push_back(
                {fmt::format("the last of its {} worlds is shown", worlds_), file.path, 0, false});
        return std::move(model_);
    }

private:
    void start_world() {
        model_.nodes.clear();
        model_.meshes.clear();
        named_nodes_.clear();
        model_.info.is_left_handed = glm::determinant(state_.transform) > 0;
        const Vec3 up = glm::inverse(Mat3(state_.transform))[1];
        model_.info.up = std::abs(up.z) > std::abs(up.y) ? "z" : "y";
        state_.transform = Mat4(1);
        state_.node = model_.add_node({});
    }

    void run(RequestRange range) {
        constexpr std::size_t max_requests = 5'000'000;
        const ScopedValue depth_guard(depth_, depth_ + 1);
        while (!range.requests.empty()) {
            const RibRequest& request = range.requests.front();
            range.requests = range.requests.subspan(1);
            check_interrupt();
            try {
                if (depth_ > 50 || ++requests_run_ > max_requests)
                    throw Error("archives or objects are inside themselves, or repeat without bounds");
                if (!handle_flow(request, range) && !handle_block(request, *range.file) &&
                    !handle_transform(request) && !handle_attribute(request))
                    handle_shape(request, *range.file);
            } catch (const Error& error) {
                if (error.location.known() || error.kind != Error::Kind::plain) throw;
                throw range.file->error(fmt::format("in this {}, {}", request.name, error.message), request);
            }
        }
    }

    /// Consumes a block's requests and its `End`, and returns the requests.
    static RequestRange take_block(RequestRange& rest, std::string_view opener) {
        const std::string closer = std::string(opener.substr(0, opener.size() - 5)) + "End";
        int open = 1;
        for (std::size_t at = 0; at < rest.requests.size(); ++at) {
            open += static_cast<int>(rest.requests[at].name == opener) -
                    static_cast<int>(rest.requests[at].name == closer);
            if (open == 0)
                return {rest.file, std::exchange(rest.requests, rest.requests.subspan(at + 1)).first(at)};
        }
        throw Error(fmt::format("the file ends before its `{}`", closer));
    }

    bool handle_flow(const RibRequest& request, RequestRange& rest) {
        const std::string_view name = request.name;
        const auto handle = [&] {
            return request.array(0).empty() ? request.word(0) : fmt::format("{}", request.array(0)[0]);
        };
        if (name == "ArchiveBegin" || name == "ObjectBegin") {
            (name == "ArchiveBegin" ? archives_ : objects_)[handle()] = take_block(rest, name);
        } else if (name == "MotionBegin") {
            const RequestRange samples = take_block(rest, name);
            run({samples.file, samples.requests.first(std::min<std::size_t>(samples.requests.size(), 1))});
        } else if (name == "IfBegin") {
            if (!take_block(rest, name).requests.empty())
                model_.warn(rest.file->warning("what depends on a condition is left out", request));
        } else if (name == "ObjectInstance") {
            if (!objects_.contains(handle())) throw Error("no object before it is called " + handle());
            const ScopedValue saved_state(state_, state_);
            run(objects_[handle()]);
        } else if (name == "ReadArchive" ||
                   (name == "Procedural" && request.word(0).starts_with("DelayedReadArchive"))) {
            read_archive(request.word(name == "ReadArchive" ? 0 : 1), request, *rest.file);
        } else {
            return false;
        }
        return true;
    }

    void read_archive(const std::string& name, const RibRequest& request, const RibFile& from) {
        for (std::size_t i = 0; i <= search_paths_.size() && !archives_.contains(name); ++i) {
            const std::string path = i == 0 ? name : search_paths_[i - 1] + "/" + name;
            std::optional<ModelFile> found = from.source.find_relative(path);
            if (!found) found = files_.front().source.find_relative(path);
            if (!found) continue;
            const RibFile& file = files_.emplace_back(std::move(*found));
            archives_[name] = {&file, file.requests};
        }
        if (archives_.contains(name)) return run(archives_[name]);
        model_.warn(from.warning("the archive `" + name + "` is missing, so that part is left out", request));
    }

    bool handle_block(const RibRequest& request, const RibFile& file) {
        const std::string name(request.name);
        if (name.ends_with("Begin")) {
            if (blocks_.size() > 1000) throw Error("blocks are nested more than 1,000 deep");
            blocks_.push_back({name.substr(0, name.size() - 5), state_, &file, &request});
            if (name != "WorldBegin") return true;
            if (blocks_.size() > 2) throw Error("it cannot stand inside another block");
            ++worlds_;
            start_world();
            return true;
        }
        if (!name.ends_with("End")) return false;
        if (blocks_.empty() || blocks_.back().kind + "End" != name)
            throw Error(blocks_.empty() ? "nothing is open"
                                        : "`" + blocks_.back().kind + "End` must come first");
        Block block = std::move(blocks_.back());
        blocks_.pop_back();
        if (name == "TransformEnd") {
            state_.transform = block.saved.transform;
        } else if (name != "ResourceEnd") {
            state_ = block.saved;
        }
        if (name == "SolidEnd") close_solid(block);
        return true;
    }

    void close_solid(Block& block) {
        const std::string kind = block.opener->word(0);
        const geometry::SetOperation operation =
            kind == "union" ? geometry::SetOperation::unite
                            : (kind == "difference" ? geometry::SetOperation::subtract
                                                    : geometry::SetOperation::intersect);
        geometry::Facets result;
        if (kind == "primitive" || block.solids.size() == 1) {
            for (geometry::Facets& next : block.solids) result.append(std::move(next));
        } else {
            result = geometry::combined(operation, block.solids);
        }
        const bool is_operand = std::ranges::count(blocks_, "Solid", &Block::kind) > 0;
        if (kind == "primitive" && is_operand && !geometry::face_outwards(result))
            model_.warn(
                block.file->warning("this solid is not closed, so it may be cut wrongly", *block.opener));
        add(std::move(result));
    }

    bool handle_transform(const RibRequest& request) {
        const std::string_view name = request.name;
        Mat4& transform = state_.transform;
        const auto vector = [&](std::size_t from) {
            const std::vector<double> n = request.numbers(from + 3);
            return Vec3(n[from], n[from + 1], n[from + 2]);
        };
        if (name == "Identity") {
            transform = Mat4(1);
        } else if (name == "Transform" || name == "ConcatTransform") {
            transform = (name == "Transform" ? Mat4(1) : transform) * rib_matrix(request.numbers(16));
        } else if (name == "Translate" || name == "Scale") {
            transform *= name == "Scale" ? scaling(vector(0)) : translation(vector(0));
        } else if (name == "Rotate") {
            if (vector(1) != Vec3(0))
                transform *= glm::mat4_cast(rotation_about(vector(1), request.numbers(4)[0]));
        } else if (name == "Skew") {
            transform *= skew_of(request.numbers(7));
        } else if (name.ends_with("CoordinateSystem")) {
            coordinate_systems_[request.word(0)] = transform;
        } else if (name == "CoordSysTransform") {
            transform = coordinate_systems_.try_emplace(request.word(0), 1).first->second;
        } else {
            return false;
        }
        return true;
    }

    bool handle_attribute(const RibRequest& request) {
        const std::string_view name = request.name;
        const auto word_of = [&](const char* parameter) {
            const RibRequest::Argument* given = request.parameter(parameter);
            return given != nullptr && !given->words.empty() ? given->words[0] : "";
        };
        if (name == "Color" || name == "Opacity") {
            const std::vector<double> n = request.numbers(3);
            const Vec3 rgb = glm::clamp(Vec3(n[0], n[1], n[2]), 0.0, 1.0);
            if (name == "Color") {
                state_.material.color = Color{rgb};
            } else {
                state_.material.opacity = (rgb.r + rgb.g + rgb.b) / 3;
            }
        } else if (name == "DetailRange") {
            constexpr double pixels_covered = 1e4;
            const std::vector<double> n = request.numbers(4);
            state_.is_in_detail_range = n[1] <= pixels_covered && n[3] >= pixels_covered;
        } else if (name == "Basis" || name == "TrimCurve") {
            if (name == "Basis") {
                state_.patches.set_bases(request);
            } else {
                state_.patches.set_trims(request);
            }
        } else if (name == "Attribute" && request.word(0) == "trimcurve") {
            state_.patches.keeps_outside = word_of("sense") == "outside";
        } else if (name == "Attribute" && request.word(0) == "identifier" && !word_of("name").empty()) {
            // The named node is a child of the node that was current when its block began.
            const int parent =
                blocks_.empty() || blocks_.back().kind == "World" ? 0 : blocks_.back().saved.node;
            const auto [known, is_new] = named_nodes_.try_emplace({word_of("name"), parent});
            if (is_new)
                known->second =
                    model_.add_node({word_of("name"), parent < std::ssize(model_.nodes) ? parent : 0});
            state_.node = known->second;
        } else if (name == "Option" && request.word(0) == "searchpath") {
            const std::string all = word_of("archive") + ":";
            for (std::size_t at = 0; at < all.size(); at = all.find(':', at) + 1)
                search_paths_.push_back(all.substr(at, all.find(':', at) - at));
        } else {
            return false;
        }
        return true;
    }

    void handle_shape(const RibRequest& request, const RibFile& file) {
        const std::string_view name = request.name;
        if (!state_.is_in_detail_range) return;
        if (std::optional<geometry::Facets> shape = rib_shape(request, state_.patches)) {
            if (name.ends_with("SubdivisionMesh"))
                model_.warn(file.warning("subdivision surfaces are drawn as their control meshes", request));
            shape->transform(state_.transform);
            return add(std::move(*shape));
        }
        // These are about the picture, the lights or the shading, and change no shape.
        constexpr std::string_view ignored_requests =
            " AreaLightSource Atmosphere Attribute Bound Bxdf Camera Clipping ClippingPlane ColorSamples "
            "CropWindow Declare Deformation DepthOfField Detail "
            "Display DisplayChannel Displacement ErrorHandler Exposure Exterior Format FrameAspectRatio "
            "GeometricApproximation GeometricRepresentation Hider "
            "Illuminate Imager Integrator Interior Light LightSource Matte Option Orientation Pattern "
            "Perspective PixelFilter PixelSamples PixelVariance Projection "
            "Quantize RelativeDetail Resource ReverseOrientation ScreenWindow Shader ShadingInterpolation "
            "ShadingRate Shutter Sides Surface System "
            "TextureCoordinates version ";
        if (!name.starts_with("Make") &&
            ignored_requests.find(fmt::format(" {} ", name)) == std::string_view::npos)
            model_.warn(file.warning(fmt::format("`{:.40}` requests are left out", name), request));
    }

    void add(geometry::Facets shape) {
        constexpr std::size_t max_triangles = 30'000'000;
        triangles_ += shape.triangles.size();
        if (triangles_ > max_triangles) throw Error("the model has grown to 30 million triangles");
        if (!(shape.bounds().radius() < max_geometry_size) || !std::isfinite(shape.area()))
            throw Error("the shape has no finite size");
        for (auto block = blocks_.rbegin(); block != blocks_.rend(); ++block) {
            if (block->kind != "Solid") continue;
            if (state_.material.color) shape.paint(state_.material.color->rgb);
            return block->solids.push_back(std::move(shape));
        }
        if (shape.triangles.empty()) return;
        const int node = state_.node < std::ssize(model_.nodes) ? state_.node : 0;
        if (shape.normals.empty()) shape.add_flat_normals();
        for (const std::uint32_t mesh : model_.nodes[node].meshes) {
            if (model_.meshes[mesh].material == state_.material)
                return model_.meshes[mesh].facets.append(std::move(shape));
        }
        model_.add_mesh(node, {std::move(shape), state_.material});
    }

    ModelData model_{{.format = "RenderMan RIB"}};
    std::deque<RibFile> files_;
    std::vector<std::string> search_paths_;
    std::map<std::string, RequestRange> archives_;
    std::map<std::string, RequestRange> objects_;
    std::map<std::string, Mat4> coordinate_systems_;
    std::map<std::pair<std::string, int>, int> named_nodes_;
    Attributes state_;
    std::vector<Block> blocks_;
    int depth_ = 0;
    int worlds_ = 0;
    std::size_t requests_run_ = 0;
    std::size_t triangles_ = 0;
};

}  // namespace

ModelData read_rib(const ModelFile& file) {
    return RibInterpreter().read(file);
}

}  // namespace oscar::formats
