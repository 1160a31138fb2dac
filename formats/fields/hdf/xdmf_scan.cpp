#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>
#include <sstream>

#include "base/late_library.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/fields/common/mesh_formats.hpp"
#include "formats/text/xml_file.hpp"

namespace oscar::formats {
namespace {

std::string word_of(const pugi::xml_node& node, const char* attribute) {
    return lower_case(trimmed(node.attribute(attribute).value()));
}

std::string text_of(const pugi::xml_node& node) {
    std::ostringstream text;
    node.print(text, "", pugi::format_raw);
    return std::move(text).str();
}

class XdmfScanner {
public:
    explicit XdmfScanner(const DataFile& file) : file_(file), xml_(file, "</Xdmf>"), size_(file.size()) {}

    ScannerPtr scan() {
        const pugi::xml_node domain = xml_.document.child("Xdmf").child("Domain");
        for (const pugi::xml_node& grid : grids_in(domain, 0)) walk(grid, std::nullopt, 0);
        if (const pugi::xml_node next = domain.next_sibling("Domain"); !next.empty())
            remark(next, "each `Domain` after the first is left out");
        if (by_time_.size() > 1) merge_timeless_grids();
        if (xml_.is_truncated && !by_time_.empty()) by_time_.erase(std::prev(by_time_.end()));
        std::vector<Step> steps;
        for (const auto& [time, grids] : by_time_) {
            Extent all{.path = file_.path, .context = tagged_context(MeshFormatTag::xdmf, "")};
            for (const pugi::xml_node& grid : grids) all.context += text_of(grid);
            all.companions = files_of(grids);
            steps.push_back({.time = time, .parts = {std::move(all)}});
        }
        ScannerPtr scanner = make_list_scanner("XDMF", std::move(steps));
        if (xml_.is_truncated) scanner->truncated_at = xml_.end();
        scanner->remarks = std::move(remarks_);
        scanner->watched.assign(watched_.begin(), watched_.end());
        return scanner;
    }

private:
    using Nodes = std::vector<pugi::xml_node>;
    static constexpr int max_depth = 30;

    const XmlFile& file_of(const pugi::xml_node& node) const {
        const auto found = std::ranges::find_if(
            included_, [&](const auto& entry) { return entry.second.document == node.root(); });
        return found != included_.end() ? found->second : xml_;
    }
    Location locate(const pugi::xml_node& node) const { return file_of(node).locate(node); }

    void remark(const pugi::xml_node& node, const std::string& text) {
        if (!remarked_.insert(text).second) return;
        const Location location = locate(node);
        remarks_.push_back({text, location.file, location.line});
    }

    /// Limits expansion, since nested references could make any amount of data from a few lines.
    void count_work(const pugi::xml_node& node, std::uint64_t& done, std::uint64_t more) const {
        constexpr std::uint64_t max_work_per_byte = 100;
        done += more;
        if (done > max_work_per_byte * size_)
            throw Error("these references repeat each other too often").at(locate(node));
    }

    const XmlFile& included_by(const pugi::xml_node& node) {
        const std::string path =
            resolve_relative_path(locate(node.root()).file, node.attribute("href").value());
        if (const auto known = included_.find(path); known != included_.end()) return known->second;
        try {
            const DataFile other(path, true);
            size_ += other.size();
            watched_.insert(path);
            return included_.try_emplace(path, other, "").first->second;
        } catch (Error& error) {
            error.locate_if_unknown(locate(node));
            throw;
        }
    }

    static std::string xpath_of(std::string pointer) {
        if (pointer.starts_with("xpointer(")) return pointer.substr(9, pointer.size() - 10);
        if (!pointer.starts_with("element(")) return pointer.empty() ? "/*" : pointer;
        pointer = pointer.substr(8, pointer.size() - 9);
        std::string steps;
        for (std::size_t at = 0; at < pointer.size();
             at = std::min(pointer.find('/', at + 1), pointer.size()))
            steps += fmt::format("/*[{}]", pointer.substr(at + 1, pointer.find('/', at + 1) - at - 1));
        return steps;
    }

    /// The elements that a reference or an include points to. Empty for any other element.
    Nodes targets_of(const pugi::xml_node& node) {
        std::string pointer =
            node.attribute(std::string_view(node.name()).ends_with("include") ? "xpointer" : "Reference")
                .value();
        if (pointer == "XML") pointer = trimmed(node.text().get());
        const bool is_elsewhere = *node.attribute("href").value() != '\0';
        if (pointer.empty() && !is_elsewhere) return {};
        Nodes targets;
        try {
            const pugi::xml_node root = is_elsewhere ? included_by(node).document.root() : node.root();
            for (const pugi::xpath_node& found : root.select_nodes(xpath_of(pointer).c_str()))
                targets.push_back(found.node());
        } catch (const pugi::xpath_exception& failure) {
            throw Error(std::string("this reference is damaged: ") + failure.what()).at(locate(node));
        }
        if (targets.empty()) throw Error("this refers to nothing").at(locate(node));
        return targets;
    }

    /// Copies `node` under `parent`, replacing references by their targets.
    void copy_into(pugi::xml_node parent, const pugi::xml_node& node, int depth) {
        if (depth > max_depth) throw Error("these elements refer to each other in a circle").at(locate(node));
        count_work(node, copied_, 10 + std::strlen(node.value()));
        if (node.type() != pugi::node_element) return void(parent.append_copy(node));
        const Nodes targets = targets_of(node);
        for (const pugi::xml_node& target : targets) copy_into(parent, target, depth + 1);
        if (!targets.empty()) return;
        pugi::xml_node copy = parent.append_child(node.name());
        for (const pugi::xml_attribute& attribute : node.attributes()) copy.append_copy(attribute);
        for (const pugi::xml_node& child : node.children()) copy_into(copy, child, depth + 1);
    }

    /// The grids that a child of a collection stands for.
    void add_grids(Nodes& grids, const pugi::xml_node& node, int depth) {
        if (depth > max_depth) throw Error("these elements refer to each other in a circle").at(locate(node));
        count_work(node, visited_, 10);
        const std::string_view tag = node.name();
        const Nodes targets = tag == "Grid" || tag.ends_with("include") ? targets_of(node) : Nodes();
        for (const pugi::xml_node& target : targets) add_grids(grids, target, depth + 1);
        if (tag == "Grid" && targets.empty()) grids.push_back(node);
        if (tag != "Xdmf" && tag != "Domain") return;
        for (const pugi::xml_node& child : node.children()) add_grids(grids, child, depth + 1);
    }

    Nodes grids_in(const pugi::xml_node& parent, int depth) {
        Nodes grids;
        for (const pugi::xml_node& child : parent.children()) add_grids(grids, child, depth);
        return grids;
    }

    double time_in(const pugi::xml_node& node, std::string_view word) const {
        const double time = parse_number(trimmed(word)).value_or(NAN);
        if (!std::isfinite(time)) throw not_a_number(word).at(locate(node));
        return time;
    }

    std::vector<double> listed_times(const pugi::xml_node& stated) {
        if (stated.child("DataItem").empty()) return {};
        const pugi::xml_node copy = resolved_.append_child("Time");
        copied_ = 0;
        copy_into(copy, stated.child("DataItem"), 0);
        for (const Companion& source : files_of({copy})) watched_.insert(source.path);
        try {
            std::vector<double> times =
                OSCAR_LATE("fields", numbers_in_xdmf)(file_.path, text_of(copy.first_child()));
            if (!std::ranges::all_of(times, [](double time) { return std::isfinite(time); }))
                throw Error("the time of a step is not a finite number");
            return times;
        } catch (Error& error) {
            error.locate_if_unknown(locate(stated));
            throw;
        }
    }

    /// The time of grid `index` in a series, from a list or from a start and a stride.
    static double time_at(const pugi::xml_node& stated, const std::vector<double>& listed,
                          std::size_t index) {
        if (word_of(stated, "TimeType") == "hyperslab" && listed.size() > 1)
            return listed[0] + listed[1] * static_cast<double>(index);
        return index < listed.size() ? listed[index] : static_cast<double>(index);
    }

    void walk(const pugi::xml_node& grid, std::optional<double> time, int depth) {
        if (depth > max_depth) throw Error("these grids are nested too deeply").at(locate(grid));
        const pugi::xml_node stated = grid.child("Time");
        const std::vector<double> listed = listed_times(stated);
        if (stated.attribute("Value")) time = time_in(stated, stated.attribute("Value").value());
        const bool is_series = word_of(grid, "CollectionType") == "temporal";
        if (!is_series && listed.size() == 1) time = listed[0];
        const std::string type = word_of(grid, "GridType");
        if (type == "subset")
            return remark(grid, fmt::format("the subset `{}` is left out", grid.attribute("Name").value()));
        if (grid.child("Grid") || type == "collection" || type == "tree") {
            std::size_t index = 0;
            for (const pugi::xml_node& child : grids_in(grid, 0))
                walk(child, is_series ? time_at(stated, listed, index++) : time, depth + 1);
            for (const pugi::xml_node& field : grid.children("Attribute"))
                remark(field, fmt::format("`{}` belongs to a collection of grids, so it is left out",
                                          field.attribute("Name").value()));
            return;
        }
        pugi::xml_node whole = resolved_.append_child("Grid");
        whole.append_attribute("Name") = grid.attribute("Name").value();
        copied_ = 0;
        for (const pugi::xml_node& child : grid.children()) copy_into(whole, child, 0);
        if (const pugi::xml_attribute included = whole.child("Time").attribute("Value"))
            time = time_in(grid, included.value());
        // FEniCSx writes a series for each function, all on one mesh, which need be read only once.
        const auto [same_mesh, is_new] = by_shape_.try_emplace({time, shape_of(whole)}, whole);
        if (is_new) return by_time_[time].push_back(whole);
        for (const pugi::xml_node& field : whole.children("Attribute")) {
            same_mesh->second.remove_child(same_field_in(same_mesh->second, field));
            same_mesh->second.append_copy(field);
        }
    }

    static Digest shape_of(const pugi::xml_node& grid) {
        return hash_bytes(text_of(grid.child("Topology")) + text_of(grid.child("Geometry")));
    }

    static pugi::xml_node same_field_in(const pugi::xml_node& grid, const pugi::xml_node& field) {
        return grid.find_child([&](const pugi::xml_node& other) {
            return std::string_view(other.name()) == "Attribute" &&
                   word_of(other, "Center") == word_of(field, "Center") &&
                   std::string_view(other.attribute("Name").value()) == field.attribute("Name").value();
        });
    }

    /// A grid outside the time series is usually there to be referred to. Its fields apply at every step.
    void merge_timeless_grids() {
        const Nodes timeless = std::move(by_time_[std::nullopt]);
        by_time_.erase(std::nullopt);
        for (const pugi::xml_node& grid : timeless) {
            const Digest shape = shape_of(grid);
            bool is_used = false;
            for (const auto& [time, grids] : by_time_) {
                const auto same_mesh = by_shape_.find({time, shape});
                if (same_mesh == by_shape_.end()) continue;
                is_used = true;
                for (const pugi::xml_node& field : grid.children("Attribute")) {
                    if (same_field_in(same_mesh->second, field).empty()) same_mesh->second.append_copy(field);
                }
            }
            const bool lends_cells =
                grid.child("Attribute").empty() &&
                text_of(grid.child("Topology")) == text_of(by_time_.begin()->second[0].child("Topology"));
            if (!is_used && !lends_cells)
                remarks_.push_back(
                    {fmt::format("the grid `{}` is in no step of the series, so it is left out",
                                 grid.attribute("Name").value()),
                     file_.path});
        }
    }

    std::vector<Companion> files_of(const Nodes& grids) {
        std::set<std::string> names;
        for (const pugi::xml_node& grid : grids) {
            for (const pugi::xpath_node& found : grid.select_nodes(".//DataItem")) {
                const std::string format = word_of(found.node(), "Format");
                const std::string_view text = trimmed(found.node().text().get());
                if (!text.empty() && (format == "hdf" || format == "binary"))
                    names.emplace(format == "hdf" ? text.substr(0, text.rfind(':')) : text);
            }
        }
        std::vector<Companion> files;
        for (const std::string& name : names) {
            try {
                if (!known_files_.contains(name))
                    known_files_[name] =
                        Companion::whole(DataFile(resolve_relative_path(file_.path, name), false));
            } catch (Error& error) {
                throw std::move(error).in_file(file_.path);
            }
            files.push_back(known_files_[name]);
        }
        return files;
    }

    const DataFile& file_;
    XmlFile xml_;
    pugi::xml_document resolved_;
    std::map<std::string, XmlFile> included_;
    std::uint64_t size_;        ///< In bytes, with the included files.
    std::uint64_t copied_ = 0;  ///< The work spent on copying the current grid.
    std::uint64_t visited_ = 0;
    std::map<std::optional<double>, Nodes> by_time_;
    std::map<std::pair<std::optional<double>, Digest>, pugi::xml_node> by_shape_;
    std::vector<Remark> remarks_;
    std::set<std::string> remarked_;
    std::set<std::string> watched_;
    std::map<std::string, Companion> known_files_;
};

}  // namespace

ScannerPtr scan_xdmf(const DataFile& file) {
    return XdmfScanner(file).scan();
}

}  // namespace oscar::formats
