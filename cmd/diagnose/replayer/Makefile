CXXFLAGS ?= -O1

replay: replay.cpp device.hpp device_setup.hpp vulkan_registry.hpp
	$(CXX) -std=c++17 $(CPPFLAGS) $(CXXFLAGS) $(LDFLAGS) replay.cpp -ldl -o $@

run: replay
	./replay $(DEVICE)

.PHONY: run
