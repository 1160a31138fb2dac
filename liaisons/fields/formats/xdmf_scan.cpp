#include <fmt/core.h>

#include <map>
#include <set>
#include <sstream>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "liaisons/fields/formats/mesh_dialects.hpp"
#include "liaisons/text/xml_file.hpp"

namespace oscar {
namespace {

std::string word_of(const pugi::xml_node& node, const char* attribute) {
    return lower_case(node.attribute(attribute).value());
}

std::string text_of(const pugi::xml_node& node) {
    std::ostringstream text;
    node.print(text, "", pugi::format_raw);
    return std::move(text).str();
}

class XdmfScanner {
public:
    explicit XdmfScanner(const DataFile& file) : file_(file), xml_(file, "</Xdmf>") {}

    ScannerPtr scan() {
        for (const pugi::xml_node& grid : xml_.document.child("Xdmf").child("Domain").children("Grid"))
            walk(grid, std::nullopt, 0);
        // A mesh that stands apart from the series is there only to be referred to.
        if (by_time_.size() > 1) by_time_.erase(std::nullopt);
        if (xml_.is_cut_short && !by_time_.empty()) by_time_.erase(std::prev(by_time_.end()));
        std::vector<Step> steps;
        for (const auto& [time, grids] : by_time_) {
            Step& step = steps.emplace_back(Step{time});
            for (const auto& [shape, grid] : grids)
                step.parts.push_back({.path = file_.path,
                                      .context = marked(MeshMark::xdmf, text_of(grid)),
                                      .companions = files_of(grid)});
        }
        ScannerPtr scanner = scanner_of("XDMF", std::move(steps));
        if (xml_.is_cut_short) scanner->cut = xml_.end();
        return scanner;
    }

private:
    static constexpr int deepest = 30;

    pugi::xpath_node_set targets_of(const pugi::xml_node& node, std::string path) const {
        if (path.starts_with("xpointer(")) path = path.substr(9, path.size() - 10);
        if (path.starts_with("element(")) {
            path = path.substr(8, path.size() - 9);
            std::string steps;
            for (std::size_t at = 0; at < path.size(); at = std::min(path.find('/', at + 1), path.size()))
                steps += fmt::format("/*[{}]", path.substr(at + 1, path.find('/', at + 1) - at - 1));
            path = steps;
        }
        try {
            if (auto found = xml_.document.select_nodes(path.c_str());
                !found.empty() && !node.attribute("href"))
                return found;
        } catch (const pugi::xpath_exception& failure) {
            throw Error(std::string("this reference is damaged: ") + failure.what()).at(xml_.locate(node));
        }
        throw Error(node.attribute("href") ? "an XDMF that includes other files is not read"
                                           : "this refers to nothing")
            .at(xml_.locate(node));
    }

    /// With what its references stand for in their places.
    void copy_into(pugi::xml_node parent, const pugi::xml_node& node, int depth) const {
        if (depth > deepest)
            throw Error("these elements refer to each other in a circle").at(xml_.locate(node));
        if (node.type() != pugi::node_element) return void(parent.append_copy(node));
        std::string path =
            node.attribute(std::string_view(node.name()).ends_with("include") ? "xpointer" : "Reference")
                .value();
        if (path == "XML") path = trimmed(node.text().get());
        if (!path.empty() || node.attribute("href")) {
            for (const pugi::xpath_node& target : targets_of(node, path.empty() ? "/*" : path))
                copy_into(parent, target.node(), depth + 1);
            return;
        }
        pugi::xml_node copy = parent.append_child(node.name());
        for (const pugi::xml_attribute& attribute : node.attributes()) copy.append_copy(attribute);
        for (const pugi::xml_node& child : node.children()) copy_into(copy, child, depth + 1);
    }

    double time_in(const pugi::xml_node& node, std::string_view word) const {
        const double time = parse_number(trimmed(word)).value_or(NAN);
        if (!std::isfinite(time)) throw not_a_number(word).at(xml_.locate(node));
        return time;
    }

    /// Of a series' grid number `index`, from a list or from a start and a stride.
    double listed_time(const pugi::xml_node& list, std::size_t index) const {
        const std::vector<std::string_view> words = split_words(list.child("DataItem").text().get());
        if (word_of(list, "TimeType") == "hyperslab" && words.size() > 1)
            return time_in(list, words[0]) + time_in(list, words[1]) * static_cast<double>(index);
        return index < words.size() ? time_in(list, words[index]) : static_cast<double>(index);
    }

    void walk(const pugi::xml_node& grid, std::optional<double> time, int depth) {
        if (depth > deepest) throw Error("these grids are nested too deeply").at(xml_.locate(grid));
        const pugi::xml_node stated = grid.child("Time");
        if (stated.attribute("Value")) time = time_in(stated, stated.attribute("Value").value());
        std::size_t index = 0;
        for (const pugi::xml_node& child : grid.children("Grid"))
            walk(child, word_of(grid, "CollectionType") == "temporal" ? listed_time(stated, index++) : time,
                 depth + 1);
        if (grid.child("Grid") || word_of(grid, "GridType") == "collection") return;

        pugi::xml_node whole = made_.append_child("Grid");
        whole.append_attribute("Name") = grid.attribute("Name").value();
        for (const pugi::xml_node& child : grid.children()) copy_into(whole, child, 0);
        // FEniCSx writes a series for each function, all on one mesh.
        const std::string shape = text_of(whole.child("Topology")) + text_of(whole.child("Geometry"));
        auto& grids = by_time_[time];
        const auto twin =
            std::find_if(grids.begin(), grids.end(), [&](const auto& other) { return other.first == shape; });
        if (twin == grids.end()) return grids.emplace_back(shape, whole), void();
        for (const pugi::xml_node& field : whole.children("Attribute")) twin->second.append_copy(field);
    }

    std::vector<Companion> files_of(const pugi::xml_node& grid) {
        std::set<std::string> names;
        for (const pugi::xpath_node& found : grid.select_nodes(".//DataItem")) {
            const std::string format = word_of(found.node(), "Format");
            const std::string_view text = trimmed(found.node().text().get());
            if (format == "hdf" || format == "binary")
                names.emplace(format == "hdf" ? text.substr(0, text.rfind(':')) : text);
        }
        std::vector<Companion> files;
        for (const std::string& name : names) {
            try {
                if (!known_files_.contains(name))
                    known_files_[name] = Companion::whole(DataFile(path_beside(file_.path, name), false));
            } catch (Error& error) {
                throw std::move(error).in_file(file_.path);
            }
            files.push_back(known_files_[name]);
        }
        return files;
    }

    const DataFile& file_;
    XmlFile xml_;
    pugi::xml_document made_;
    std::map<std::optional<double>, std::vector<std::pair<std::string, pugi::xml_node>>> by_time_;
    std::map<std::string, Companion> known_files_;
};

}  // namespace

ScannerPtr scan_xdmf(const DataFile& file) {
    return XdmfScanner(file).scan();
}

}  // namespace oscar
