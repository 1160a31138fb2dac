#pragma once

// File descriptors that need Linux's own calls. No child inherits them, even one that another thread starts
// at the same moment.

#include <array>
#include <string>

namespace oscar::inline base {

/// Fills in the read end and then the write end. False on failure, with the reason in `errno`.
bool open_private_pipe(std::array<int, 2>& ends);

/// Creates and opens a file whose name is `pattern`, with its final XXXXXX replaced. Gives -1 on failure.
int open_unique_file(std::string& pattern);

/// Whether some process has the file open for writing. False also where the file system cannot tell.
bool is_open_for_writing(const std::string& path);

/// Lets one thread end another's wait in `poll`.
class PollWaker {
public:
    PollWaker();
    PollWaker(const PollWaker&) = delete;
    PollWaker& operator=(const PollWaker&) = delete;
    ~PollWaker();

    /// The descriptor becomes readable at the first `wake`, and stays so.
    int descriptor() const { return descriptor_; }
    void wake() const;

private:
    int descriptor_;
};

}  // namespace oscar::inline base
