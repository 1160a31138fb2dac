#pragma once

// The takes that a script has opened. Their shots name meshes and pictures by content, and this finds the
// file that holds each. It may be called from any thread.

#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace oscar::formats {

class TakeFile;

class OpenTakes {
public:
    void add(std::shared_ptr<const TakeFile> take);
    std::vector<std::string> paths() const;
    /// The latest take that holds a mesh or picture of this name. An error if none does.
    std::shared_ptr<const TakeFile> find_containing(const std::string& name) const;

private:
    mutable std::mutex mutex_;
    std::vector<std::shared_ptr<const TakeFile>> takes_;
};

}  // namespace oscar::formats
