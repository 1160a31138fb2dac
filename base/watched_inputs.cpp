#include "base/watched_inputs.hpp"

#include <filesystem>

namespace oscar::inline base {

namespace {

std::string absolute(const std::string& path) {
    std::error_code unknown;
    std::string full_path = std::filesystem::absolute(path, unknown).lexically_normal();
    if (full_path.size() > 1 && full_path.ends_with('/')) full_path.pop_back();
    return full_path;
}

bool is_within(const std::set<std::string>& paths, std::string path) {
    for (; !path.empty(); path.resize(path.find('/') == std::string::npos ? 0 : path.rfind('/'))) {
        if (paths.contains(path)) return true;
    }
    return false;
}

}  // namespace

void WatchedInputs::start(const std::vector<std::string>& ignored) {
    const std::scoped_lock lock(mutex_);
    inputs_.clear();
    outputs_.clear();
    ignored_.clear();
    for (const std::string& path : ignored) {
        if (!path.empty()) ignored_.insert(absolute(path));
    }
    has_read_own_output_ = false;
    has_started_ = true;
}

void WatchedInputs::add_input(const std::string& name, const Probe& probe) {
    const std::scoped_lock lock(mutex_);
    if (!has_started_ || name.empty()) return;
    const std::string path = absolute(name);
    if (is_within(outputs_, path)) {
        has_read_own_output_ = true;
    } else if (!inputs_.contains(path) && !is_within(ignored_, path)) {
        inputs_[path] = {name, probe, probe()};
    }
}

void WatchedInputs::add_output(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    if (!has_started_ || path.empty() || is_within(ignored_, absolute(path))) return;
    outputs_.insert(absolute(path));
    inputs_.erase(absolute(path));
}

bool WatchedInputs::has_written_output() const {
    const std::scoped_lock lock(mutex_);
    return !outputs_.empty();
}

bool WatchedInputs::has_read_own_output() const {
    const std::scoped_lock lock(mutex_);
    return has_read_own_output_;
}

std::vector<std::pair<std::string, Digest>> WatchedInputs::changed() const {
    const std::scoped_lock lock(mutex_);
    std::vector<std::pair<std::string, Digest>> found;
    for (const auto& [path, input] : inputs_) {
        const Digest now = input.probe();
        if (now != input.state && !is_within(outputs_, path)) found.emplace_back(input.name, now);
    }
    return found;
}

}  // namespace oscar::inline base
