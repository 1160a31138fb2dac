#include <algorithm>
#include <atomic>

#include "base/numbers.hpp"
#include "formats/fields/calculix/frd_blocks.hpp"
#include "formats/fields/calculix/frd_mesh.hpp"
#include "formats/fields/common/field_request.hpp"
#include "formats/fields/common/mesh_formats.hpp"
#include "formats/fields/common/part_memo.hpp"
#include "formats/fields/common/text_arrays.hpp"
#include "formats/text/packed_numbers.hpp"
#include "geometry/fields/tensors.hpp"
#include "geometry/meshes/cell_operations.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::formats {
namespace {

/// Flags the elements still present. Removed elements stay in the file, but their nodes get no results.
/// Empty if the nodes with results do not make up whole elements, and so are merely a node set.
std::vector<char> remaining_elements(const CellMesh& mesh, const std::vector<char>& has_results) {
    std::vector<char> is_kept(mesh.cells->cell_count());
    std::vector<bool> is_in_any(has_results.size());
    std::vector<bool> is_in_kept(has_results.size());
    std::array<MeshIndex, 8> buffer{};
    for (std::size_t cell = 0; cell < is_kept.size(); ++cell) {
        const auto nodes = mesh.cells->corners_of(cell, buffer);
        is_kept[cell] =
            std::ranges::all_of(nodes, [&](MeshIndex node) { return has_results[node] != 0; }) ? 1 : 0;
        for (const MeshIndex node : nodes) {
            is_in_any[node] = true;
            is_in_kept[node] = is_in_kept[node] || is_kept[cell] != 0;
        }
    }
    for (std::size_t node = 0; node < has_results.size(); ++node) {
        if (has_results[node] != 0 && is_in_any[node] && !is_in_kept[node]) return {};
    }
    return std::ranges::count(is_kept, 1) > 0 ? is_kept : std::vector<char>();
}

/// The rows of one result. A node that has no row gets NaN.
class FrdRows {
public:
    FrdRows(const FrdMesh& mesh, const FrdBlock& block, std::size_t id_width, std::size_t components)
        : has_row(mesh.shape().points.size()),
          values(components * has_row.size()),
          mesh_(mesh),
          id_width_(id_width),
          components_(components) {
        block.for_each_chunk([&](std::size_t /*chunk*/, FrdRecords& records) { read(records, false); });
        // A node's last row counts, which takes reading them in order.
        if (FrdRecords all = block.all_records(); has_repeats_) read(all, true);
        for_each_item(has_row.size(), [&](std::size_t node) {
            if (has_row[node] == 0) std::fill_n(values.data() + node * components, components, NAN);
        });
    }

    std::vector<char> has_row;
    Buffer<double> values;

private:
    /// Where the row's numbers go. Empty if they are not to be read.
    std::span<double> room_for_row(const Line& line, bool may_repeat) {
        // The solver leaves out of the mesh the elements that only a later step adds.
        const MeshIndex node = mesh_.point_of(frd_id_at(line, 3, id_width_));
        if (node < 0) return {};
        if (std::atomic_ref(has_row[node]).exchange(1, std::memory_order_relaxed) == 0 || may_repeat)
            return std::span(values).subspan(node * components_, components_);
        has_repeats_ = true;
        return {};
    }

    void read(FrdRecords& records, bool may_repeat) {
        std::span<double> room;
        while (records.next()) {
            const Line& line = records.line();
            if (records.key() == "-1" && !room.empty()) break;
            if (records.key() == "-1") room = room_for_row(line, may_repeat);
            for (std::string_view rest = line.text.substr(std::min(3 + id_width_, line.text.size()));
                 !room.empty(); room = room.subspan(1)) {
                if (take_plain_number(rest, room[0])) continue;
                const std::string_view word = take_packed_number(rest);
                if (word.empty()) break;
                const std::optional<double> number = parse_number(word);
                if (!number) throw not_a_number(word).at(line.locate(word));
                room[0] = *number;
            }
        }
        if (!room.empty()) throw records.line().error("the row before this one has too few numbers");
    }

    const FrdMesh& mesh_;
    std::size_t id_width_;
    std::size_t components_;
    std::atomic<bool> has_repeats_ = false;
};

/// Reads the results of one step.
class FrdReader {
public:
    FrdReader(const FrdMesh& mesh, FieldRequest request, bool may_have_removals)
        : mesh_(mesh),
          request_(std::move(request)),
          has_results_(may_have_removals ? mesh.shape().points.size() : 0) {}

    CellMesh read(Lines lines, const PartMemo& memo) {
        while (lines.next()) {
            const std::string_view key = fixed_field(lines.line().text, 0, 6);
            if (key == "2C" || key == "3C")
                throw lines.line().error("a mesh that changes during the run is not read from a .frd");
            if (key == "100C") read_results(lines);
        }
        CellMesh geometry = mesh_.shape();
        geometry.fields.insert(geometry.fields.begin(), results_.fields.begin(), results_.fields.end());
        geometry.unread_fields = std::move(results_.unread_fields);
        if (has_results_.empty()) return geometry;
        return memo.with_cells_dropped(
            std::move(geometry), hash_items(has_results_), [&](const CellMesh& all) {
                const std::vector<char> is_kept = remaining_elements(all, has_results_);
                return is_kept.empty() ? all : geometry::only_cells(all, is_kept);
            });
    }

private:
    /// Leaves `lines` at the first row, or at the end marker.
    static std::vector<std::string> read_component_names(Lines& lines) {
        constexpr std::size_t max_components = 1000;
        std::vector<std::string> names;
        while (next_frd_record(lines) == "-5") {
            // The last component may be a derived one, which the viewer is meant to compute.
            if (fixed_field(lines.line().text, 33, 5) != "1")
                names.emplace_back(fixed_field(lines.line().text, 5, 8));
            if (names.size() > max_components)
                throw lines.line().error("a result may have 1000 components at most");
        }
        return names;
    }

    void read_results(Lines& lines) {
        const FrdBlockHead head = FrdBlockHead::of(lines.line());
        if (next_frd_record(lines) == "-3") return;
        const std::string name(fixed_field(lines.line().text, 5, 8));
        const std::vector<std::string> names = read_component_names(lines);
        const FrdBlock block(lines, head.count);
        if (block.chunk_count() == 0) return;
        // The components of these results are separate scalars, not a vector or a tensor.
        const bool is_a_list = name == "CONTACT" || name == "SDV" || name == "CONTACTI";
        bool is_read = false;
        for (const std::string& field : is_a_list || names.empty() ? names : std::vector{name}) {
            is_read = is_read || request_.reads(field);
            if (request_.lists_unread && !request_.reads(field))
                list_unread(results_, field, is_a_list ? 1 : names.size(), false);
        }
        if (!is_read && has_results_.empty()) return;
        FrdRows rows(mesh_, block, head.id_width, is_read ? names.size() : 0);
        for_each_item(has_results_.size(), [&](std::size_t node) {
            has_results_[node] = std::max(has_results_[node], rows.has_row[node]);
        });
        if (is_read && is_a_list) add_scalars(names, rows.values);
        if (is_read && !is_a_list)
            results_.set_field(
                geometry::in_standard_order(field_from(name, std::move(rows.values), names.size()), names));
    }

    void add_scalars(const std::vector<std::string>& names, const Buffer<double>& rows) {
        for (std::size_t c = 0; c < names.size(); ++c) {
            if (!request_.reads(names[c])) continue;
            Buffer<double> values(rows.size() / names.size());
            for_each_item(values.size(), [&](std::size_t i) { values[i] = rows[i * names.size() + c]; });
            results_.set_field(field_from(names[c], std::move(values)));
        }
    }

    const FrdMesh& mesh_;
    FieldRequest request_;
    std::vector<char> has_results_;  ///< For each node, if elements may have been removed.
    CellMesh results_;               ///< Only its fields are set.
};

}  // namespace

CellMesh read_frd(const Extent& extent, std::string_view bytes, const geometry::WantedFields& wanted) {
    const std::string_view header = bytes.substr(0, extent.header_length);
    const auto read_mesh = [&] {
        if (extent.companions.empty()) return FrdMesh({header, extent.path});
        const Companion& place = extent.companions[0];
        return FrdMesh({DataFile(place.path, true).map(place.offset, place.length).view, extent.path});
    };
    const PartMemo memo(extent);
    const auto mesh = memo.get(
        "mesh", extent.companions.empty() ? hash_in_blocks(header) : extent.companions[0].hash, read_mesh);
    return FrdReader(*mesh, FieldRequest::of(extent, wanted), extent.context == frd_fewer_nodes)
        .read({bytes.substr(header.size()), extent.path, extent.first_line}, memo);
}

}  // namespace oscar::formats
