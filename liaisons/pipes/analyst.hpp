#pragma once

// ANALYST: runs an external program, whose output feeds a liaison or answers a script line by line.

#include "director/convert.hpp"
#include "liaisons/pipes/conversation.hpp"

namespace oscar {

class Analyst final : public Object {
public:
    static constexpr const char* class_name = "ANALYST";

    /// Starts the program, unless it has been started.
    std::shared_ptr<Conversation> conversation();
    /// The name that a liaison's messages use for the program's output.
    std::string output_name() const;

    void on_made() override;
    void restate(Restatement& restatement) const override;
    void on_deleted() override { stop(); }

private:
    friend void declare_analyst(Director& director);

    void set_command(const std::vector<Value>& words);
    std::vector<std::string> command() const { return command_(); }
    void set_folder(const std::optional<std::string>& folder);
    void set_timeout(double seconds);
    void start();
    void run();
    void stop();
    void close() { conversation()->tell(""); }
    void tell(const Value& what);
    Value listen();
    Value ask(const Value& what);
    Value tick();
    std::string output();
    std::optional<int> status();

    Slot<std::vector<std::string>> command_;
    Slot<std::optional<std::string>> folder_;
    Slot<double> timeout_{600};
    Slot<Value> question_;
    Slot<Value> answer_;
    Place command_place_;
    std::shared_ptr<Conversation> conversation_;
    std::uint64_t heard_up_to_ = 0;
};

}  // namespace oscar
