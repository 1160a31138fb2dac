#include "formats/models/scenes/gltf_file.hpp"

#include <fmt/core.h>

#include <boost/beast/core/detail/base64.hpp>

#include "base/binary_reader.hpp"
#include "base/interrupt.hpp"
#include "base/text.hpp"

namespace oscar::formats {
namespace {

constexpr double max_numbers_per_byte = 20;

struct ComponentType {
    std::size_t bytes;
    double max_value;  ///< The divisor for normalised components.
    double (*take)(BinaryReader&);
};

template <class T>
constexpr ComponentType component_of{
    sizeof(T), std::is_integral_v<T> ? std::numeric_limits<T>::max() : 1.0,
    [](BinaryReader& bytes) { return static_cast<double>(bytes.take<T>()); }};

const ComponentType& component_type(const GltfJson& code) {
    static const std::map<int, ComponentType> types{
        {5120, component_of<std::int8_t>},   {5121, component_of<std::uint8_t>},
        {5122, component_of<std::int16_t>},  {5123, component_of<std::uint16_t>},
        {5125, component_of<std::uint32_t>}, {5126, component_of<float>}};
    const auto found = types.find(code.is_number_integer() ? code.get<int>() : 0);
    if (found == types.end()) throw Error("an accessor has no `componentType` that glTF knows");
    return found->second;
}

/// A size or offset, or 0 if absent. It is below 2^32, so a product of two cannot overflow.
std::size_t size_member(const GltfJson& object, const char* name) {
    const GltfJson& given = gltf_member(object, name);
    const double size = given.is_null() ? 0 : given.get<double>();
    if (!(size >= 0 && size < 0x1p32) || size != std::floor(size))
        throw Error(fmt::format("{} cannot be a `{}`", size, name));
    return static_cast<std::size_t>(size);
}

void normalise(GltfArray& array, const GltfJson& accessor) {
    if (!accessor.value("normalized", false)) return;
    const double max_value = component_type(gltf_member(accessor, "componentType")).max_value;
    for (double& value : array.values) value = std::max(value / max_value, -1.0);
}

/// The JSON and the binary chunk of a .glb file.
std::pair<std::string_view, std::string_view> chunks_of(const ModelFile& file) {
    BinaryReader reader(file.bytes, false, file.path, 0);
    reader.take_bytes(8);
    const auto length = reader.take<std::uint32_t>();
    if (length > file.bytes.size())
        throw Error("it is shorter than its header says").hint("it may have been cut short");
    const auto take_chunk = [&] {
        const auto size = reader.take<std::uint32_t>();
        reader.take_bytes(4);  // the chunk's type, which its order implies
        return reader.take_bytes(size);
    };
    const std::string_view json = take_chunk();
    const bool is_first_version = file.bytes[4] == 1;  // which has one chunk
    return {json, reader.offset() < length && !is_first_version ? take_chunk() : std::string_view()};
}

}  // namespace

const GltfJson& gltf_member(const GltfJson& object, const char* name) {
    static const GltfJson absent;
    const auto found = object.find(name);
    return found != object.end() ? *found : absent;
}

glm::dvec4 GltfArray::at(std::size_t item) const {
    glm::dvec4 vector(0);
    std::copy_n(&values[item * width], std::min<std::size_t>(width, 4), &vector.x);
    return vector;
}

GltfFile::GltfFile(const ModelFile& file)
    : file_(file), number_budget_(5e7 + max_numbers_per_byte * static_cast<double>(file.bytes.size())) {
    if (file.bytes.starts_with("glTF")) {
        const auto [json, binary] = chunks_of(file);
        root_ = GltfJson::parse(json);
        binary_chunk_ = binary;
    } else {
        root_ = GltfJson::parse(as_utf8(decode_text(file.bytes)));
    }
}

const GltfJson& GltfFile::entry(const char* list, const GltfJson& index) const {
    const GltfJson& all = gltf_member(root_, list);
    if (!index.is_number()) throw Error(fmt::format("a number is missing that names one of its `{}`", list));
    const auto number = index.get<double>();
    if (!(number >= 0 && number < static_cast<double>(all.size())))
        throw Error(fmt::format("there is no number {} among its {} `{}`", number, all.size(), list));
    return all.at(static_cast<std::size_t>(number));
}

std::optional<std::string> GltfFile::embedded(const std::string& uri) {
    namespace base64 = boost::beast::detail::base64;
    if (!uri.starts_with("data:")) return std::nullopt;
    const std::string_view text = std::string_view(uri).substr(uri.find(',') + 1);
    std::string bytes(text.size(), '\0');
    bytes.resize(base64::decode(bytes.data(), text.data(), text.size()).first);
    return bytes;
}

std::string_view GltfFile::buffer(const GltfJson& index) {
    const GltfJson& uri = gltf_member(entry("buffers", index), "uri");
    if (uri.is_null()) return index == 0 ? binary_chunk_ : std::string_view();
    const auto [known, is_new] = buffers_.try_emplace(index.get<std::size_t>());
    if (!is_new) return known->second;
    const auto& name = uri.get_ref<const std::string&>();
    if (std::optional<std::string> bytes = embedded(name)) return known->second = std::move(*bytes);
    std::optional<ModelFile> other = file_.find_relative(name);
    if (!other) throw Error("its buffer `" + name + "` is missing");
    number_budget_ += max_numbers_per_byte * static_cast<double>(other->bytes.size());
    return known->second = std::move(other->bytes);
}

std::string_view GltfFile::view(const GltfJson& index) {
    const GltfJson& json = entry("bufferViews", index);
    const std::string_view all = buffer(gltf_member(json, "buffer"));
    const std::size_t begin = size_member(json, "byteOffset");
    const std::size_t length = size_member(json, "byteLength");
    if (begin + length > all.size())
        throw Error(fmt::format("buffer view {} ends at byte {} of a buffer of {}", index.get<double>(),
                                begin + length, all.size()))
            .hint("the buffer may have been cut short");
    return all.substr(begin, length);
}

void GltfFile::charge_budget(double count) {
    check_interrupt();
    number_budget_ -= count;
    if (number_budget_ < 0) throw Error("its accessors claim far more numbers than it has bytes");
}

std::vector<double> GltfFile::read_numbers(const GltfJson& source, const GltfJson& type, std::size_t count,
                                           std::size_t width) {
    const ComponentType& component = component_type(type);
    const GltfJson& index = gltf_member(source, "bufferView");
    const std::string_view bytes = view(index);
    const std::size_t item_bytes = width * component.bytes;
    const std::size_t stride = std::max(size_member(entry("bufferViews", index), "byteStride"), item_bytes);
    const std::size_t begin = size_member(source, "byteOffset");
    if (count > 0 && begin + (count - 1) * stride + item_bytes > bytes.size())
        throw Error(fmt::format("buffer view {} has {}, which cannot hold {} of an accessor",
                                index.get<double>(), counted(bytes.size(), "byte"), counted(count, "item")));
    charge_budget(static_cast<double>(count * width));
    std::vector<double> numbers(count * width);
    for (std::size_t item = 0; item < count; ++item) {
        BinaryReader reader(bytes.substr(begin + item * stride), false, file_.path, 0);
        for (std::size_t c = 0; c < width; ++c) numbers[item * width + c] = component.take(reader);
    }
    return numbers;
}

void GltfFile::apply_sparse(const GltfJson& accessor, GltfArray& array) {
    const GltfJson& sparse = gltf_member(accessor, "sparse");
    const std::size_t count = size_member(sparse, "count");
    if (count == 0) return;
    const GltfJson& indices = gltf_member(sparse, "indices");
    const std::vector<double> items = read_numbers(indices, gltf_member(indices, "componentType"), count, 1);
    const std::vector<double> values = read_numbers(
        gltf_member(sparse, "values"), gltf_member(accessor, "componentType"), count, array.width);
    for (std::size_t i = 0; i < count; ++i) {
        const std::uint32_t item =
            checked_point_index(std::isnan(items[i]) ? -1 : items[i], array.count(),
                                [](const std::string& message) { return Error(message); });
        std::copy_n(&values[i * array.width], array.width, &array.values[item * array.width]);
    }
}

GltfArray GltfFile::accessor(const GltfJson& index) {
    static const std::map<std::string, std::size_t> widths{
        {"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
    const GltfJson& json = entry("accessors", index);
    const auto width = widths.find(json.value("type", ""));
    if (width == widths.end()) throw Error("an accessor has no `type` that a mesh can use");
    const std::size_t count = size_member(json, "count");
    GltfArray array{width->second};
    if (json.contains("bufferView")) {
        array.values = read_numbers(json, gltf_member(json, "componentType"), count, array.width);
    } else {
        charge_budget(static_cast<double>(count * array.width));
        array.values.resize(count * array.width);
    }
    apply_sparse(json, array);
    normalise(array, json);
    return array;
}

GltfPrimitive GltfFile::primitive(const GltfJson& json) {
    const GltfJson& draco = gltf_member(gltf_member(json, "extensions"), "KHR_draco_mesh_compression");
    GltfPrimitive found;
    if (!draco.is_null()) {
        found = unpack_draco(view(gltf_member(draco, "bufferView")), gltf_member(draco, "attributes"));
    } else if (json.contains("indices")) {
        found.indices = accessor(json["indices"]);
    }
    for (const auto& [name, index] : gltf_member(json, "attributes").items()) {
        if (name.starts_with('_') || name == "TANGENT") continue;
        const auto [array, is_new] = found.attributes.try_emplace(name);
        if (is_new) {
            array->second = accessor(index);
        } else {
            normalise(array->second, entry("accessors", index));
        }
    }
    return found;
}

}  // namespace oscar::formats
