#include <algorithm>
#include <filesystem>
#include <map>
#include <regex>
#include <set>
#include <sstream>

#include "base/file.hpp"
#include "base/text.hpp"
#include "tests/support/source_files.hpp"

namespace oscar::test {
namespace {

namespace fs = std::filesystem;

using FolderGraph = std::map<std::string, std::set<std::string>>;

/// A folder may also include whatever those that are listed for it may.
const FolderGraph may_include{
    {"base", {}},
    {"parser", {"base"}},
    {"director", {"parser"}},
    {"stage", {"base"}},
    {"geometry", {"stage"}},
    {"formats", {"geometry"}},
    {"classes", {"director", "geometry"}},
    {"liaisons", {"classes", "formats"}},
    {"renderers", {"geometry"}},
    {"frameclerk", {"stage"}},
    {"recorder", {"stage", "frameclerk"}},
    {"engine", {"liaisons", "renderers", "recorder"}},
    {"app", {"engine"}},
};

/// Both paths start at the project's root.
struct Include {
    std::string file;
    std::string header;
};

std::vector<Include> includes_in(const std::string& folder) {
    std::vector<Include> found;
    for (const char* extension : {".hpp", ".cpp"}) {
        for (const std::string& path : files_in(folder, extension)) {
            const std::string file = folder + path.substr(source_path(folder).size());
            for (const std::string& header : between("\n" + read_file(path), "\n#include \"", "\""))
                found.push_back({file, header});
        }
    }
    return found;
}

std::string top_folder_of(const std::string& path) {
    return path.substr(0, path.find('/'));
}

std::string subfolder_of(const std::string& path) {
    return fs::path(path).parent_path();
}

/// `start` is among them.
std::set<std::string> reachable_from(const std::string& start, const FolderGraph& graph) {
    std::set<std::string> reached{start};
    for (std::vector<std::string> unvisited{start}; !unvisited.empty();) {
        const auto edges = graph.find(unvisited.back());
        unvisited.pop_back();
        if (edges == graph.end()) continue;
        for (const std::string& next : edges->second) {
            if (reached.insert(next).second) unvisited.push_back(next);
        }
    }
    return reached;
}

/// Each include from one subfolder into another from which the first can be reached again.
std::vector<std::string> includes_on_cycles(const std::vector<Include>& includes) {
    FolderGraph graph;
    for (const auto& [file, header] : includes) graph[subfolder_of(file)].insert(subfolder_of(header));
    FolderGraph reached;
    for (const auto& [folder, edges] : graph) reached[folder] = reachable_from(folder, graph);
    std::vector<std::string> found;
    for (const Include& one : includes) {
        const std::string from = subfolder_of(one.file);
        const std::string to = subfolder_of(one.header);
        if (from != to && reached[to].contains(from)) found.push_back(one.file + " includes " + one.header);
    }
    std::ranges::sort(found);
    return found;
}

TEST(Layers, EachFolderIncludesOnlyThoseBelowIt) {
    for (const auto& [folder, below] : may_include) {
        const std::set<std::string> allowed = reachable_from(folder, may_include);
        const std::vector<Include> includes = includes_in(folder);
        EXPECT_FALSE(includes.empty()) << folder;
        for (const auto& [file, header] : includes)
            EXPECT_TRUE(allowed.contains(top_folder_of(header))) << file << " includes " << header;
    }
}

TEST(Layers, SubfoldersFormNoCycle) {
    for (const auto& [folder, below] : may_include) {
        const std::vector<std::string> faults = includes_on_cycles(includes_in(folder));
        EXPECT_TRUE(faults.empty()) << "these lie on a cycle:\n" << joined(faults, "\n");
    }
}

TEST(Layers, ACycleIsReportedByExactlyItsIncludes) {
    EXPECT_THAT(includes_on_cycles({{"a/top.cpp", "a/b/one.hpp"},
                                    {"a/b/one.cpp", "a/b/one.hpp"},
                                    {"a/b/one.cpp", "a/b/c/two.hpp"},
                                    {"a/b/c/two.cpp", "a/top.hpp"},
                                    {"a/b/c/two.cpp", "a/d/leaf.hpp"},
                                    {"a/e/user.cpp", "a/top.hpp"}}),
                testing::ElementsAre("a/b/c/two.cpp includes a/top.hpp", "a/b/one.cpp includes a/b/c/two.hpp",
                                     "a/top.cpp includes a/b/one.hpp"));
}

TEST(Layers, ThePhysicsEngineKnowsNoScripts) {
    const std::string folder = "liaisons/physics/ode";
    const std::set<std::string> allowed = reachable_from("geometry", may_include);
    for (const auto& [file, header] : includes_in(folder))
        EXPECT_TRUE(subfolder_of(header) == folder || allowed.contains(top_folder_of(header)))
            << file << " includes " << header;
}

TEST(Layers, CMakeTargetsUseTheSameFolders) {
    FolderGraph targets;
    for (const std::string& call :
         between(read_file(source_path("CMakeLists.txt")), "\noscar_folder(", ")")) {
        std::istringstream words(call);
        std::string word;
        words >> word;
        std::set<std::string>& used = targets[word];
        while (words >> word && word != "LIBRARIES") {
            if (word != "USES") used.insert(word);
        }
    }
    EXPECT_EQ(targets, may_include);
}

TEST(Layers, HeadersIncludeNoLibraryButGlm) {
    // These serve only the source files beside them.
    const std::set<std::string> private_headers{
        "bridge.hpp", "combinators.hpp", "probe.hpp",    "xml_file.hpp", "embree_versions.hpp",
        "ode.hpp",    "ffmpeg.hpp",      "pen.hpp",      "glb_file.hpp", "mappers.hpp",
        "asio.hpp",   "json.hpp",        "gltf_file.hpp"};
    for (const auto& [folder, below] : may_include) {
        for (const std::string& file : files_in(folder, ".hpp")) {
            if (private_headers.contains(fs::path(file).filename())) continue;
            const std::string text = read_file(file);
            const bool is_vector_code = text.find("HWY_TARGET_TOGGLE") != std::string::npos;
            for (const std::string& header : between(text, "#include <", ">")) {
                EXPECT_TRUE(header.find('.') == std::string::npos || header.starts_with("glm/") ||
                            (is_vector_code && header.starts_with("hwy/")))
                    << file << " includes " << header;
            }
        }
    }
}

// Otherwise it would build, and then run on the least instruction set alone.
TEST(Layers, AllVectorCodeIsCompiledForEachInstructionSet) {
    const std::string calls =
        joined(between(read_file(source_path("CMakeLists.txt")), "\noscar_vector_units(", ")"), " ");
    const auto units = split_words(calls);
    int count = 0;
    for (const auto& [folder, below] : may_include) {
        for (const std::string& path : files_in(folder, ".cpp")) {
            const std::string text = read_file(path);
            if (text.find("HWY_NAMESPACE") == std::string::npos) continue;
            const std::string file = folder + path.substr(source_path(folder).size());
            EXPECT_TRUE(std::ranges::count(units, subfolder_of(file)) == 1 ||
                        text.find("#define HWY_TARGET_INCLUDE \"" + file) != std::string::npos)
                << file;
            ++count;
        }
    }
    EXPECT_GT(count, 0);
}

TEST(Layers, EachFolderHasItsOwnNamespace) {
    // All folders use the names of these three, which need no prefix.
    const std::set<std::string> inlined{"base", "director", "stage"};
    for (const auto& [folder, below] : may_include) {
        const std::string opening =
            "\nnamespace oscar::" + (inlined.contains(folder) ? "inline " + folder : folder);
        for (const char* extension : {".hpp", ".cpp"}) {
            for (const std::string& file : files_in(folder, extension)) {
                const std::string text = read_file(file);
                EXPECT_EQ(text.find("\nnamespace oscar {"), std::string::npos) << file;
                const bool has_namespace = text.find("\nnamespace oscar") != std::string::npos;
                EXPECT_TRUE(!has_namespace || text.find(opening) != std::string::npos ||
                            text.find("Convert<") != std::string::npos)
                    << file;
            }
        }
    }
}

// The linker would take the destructor of one for both, and say nothing.
TEST(Layers, NoTwoTypesOutsideUnnamedNamespacesShareAName) {
    const std::regex definition(R"((?:struct|class|enum class) (\w+)(?: final)?(?: :.*| \{.*))");
    std::map<std::string, std::string> homes;
    for (const auto& [folder, below] : may_include) {
        for (const char* extension : {".hpp", ".cpp"}) {
            for (const std::string& file : files_in(folder, extension)) {
                std::istringstream lines(read_file(file));
                std::vector<std::string> scopes;
                for (std::string line; std::getline(lines, line);) {
                    if (line.starts_with("namespace ") && line.ends_with("{")) scopes.push_back(line);
                    if (line.starts_with("}  // namespace")) scopes.pop_back();
                    std::smatch found;
                    if (!std::regex_match(line, found, definition) || scopes.empty() ||
                        scopes.back() == "namespace {")
                        continue;
                    const std::string name = scopes.back() + found[1].str();
                    EXPECT_EQ(homes.try_emplace(name, file).first->second, file) << name;
                }
            }
        }
    }
    EXPECT_TRUE(homes.contains("namespace oscar::inline stage {Shot"));
}

}  // namespace
}  // namespace oscar::test
