#include "base/inputs.hpp"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>

#include "base/archive.hpp"
#include "base/file.hpp"
#include "base/run_files.hpp"
#include "base/temporarily.hpp"

namespace oscar {

namespace {

struct Input {
    std::string name;
    std::function<Digest()> probe;
    Digest state;
};

std::atomic<bool> is_noting = false;
thread_local bool is_probing = false;
std::mutex mutex;
std::map<std::string, Input> inputs;  // by absolute path
std::set<std::string> outputs;
std::set<std::string> ignored_paths;
std::atomic<bool> has_read_back = false;

std::string absolute(const std::string& path) {
    std::error_code unknown;
    std::string whole = std::filesystem::absolute(path, unknown).lexically_normal();
    if (whole.size() > 1 && whole.ends_with('/')) whole.pop_back();
    return whole;
}

bool is_within(const std::set<std::string>& paths, std::string path) {
    for (; !path.empty(); path.resize(path.find('/') == std::string::npos ? 0 : path.rfind('/'))) {
        if (paths.contains(path)) return true;
    }
    return false;
}

Digest state_by(const std::function<Digest()>& probe) {
    const Temporarily probing(is_probing, true);
    return probe();
}

}  // namespace

void start_noting_inputs(const std::vector<std::string>& ignored) {
    const std::scoped_lock lock(mutex);
    inputs.clear();
    outputs.clear();
    ignored_paths.clear();
    for (const std::string& path : ignored) {
        if (!path.empty()) ignored_paths.insert(absolute(path));
    }
    has_read_back = false;
    is_noting = true;
}

void note_input(const std::string& path) {
    if (is_probing) return;
    note_read(path);
    if (is_noting) note_input(path, [path] { return hash_of(stamp_of(path)); });
}

void note_input(const std::string& name, const std::function<Digest()>& probe) {
    if (!is_noting || is_probing || name.empty()) return;
    const std::string path = absolute(name);
    const std::scoped_lock lock(mutex);
    if (is_within(outputs, path)) return void(has_read_back = true);
    if (!inputs.contains(path) && !is_within(ignored_paths, path))
        inputs[path] = {name, probe, state_by(probe)};
}

void note_output(const std::string& path) {
    if (!is_noting || path.empty()) return;
    const std::scoped_lock lock(mutex);
    if (is_within(ignored_paths, absolute(path))) return;
    outputs.insert(absolute(path));
    inputs.erase(absolute(path));
}

bool has_written_output() {
    const std::scoped_lock lock(mutex);
    return !outputs.empty();
}

bool has_read_own_output() {
    return has_read_back;
}

std::vector<std::pair<std::string, Digest>> changed_inputs() {
    const std::scoped_lock lock(mutex);
    std::vector<std::pair<std::string, Digest>> changed;
    for (const auto& [path, input] : inputs) {
        const Digest now = state_by(input.probe);
        if (now != input.state && !is_within(outputs, path)) changed.emplace_back(input.name, now);
    }
    return changed;
}

}  // namespace oscar
