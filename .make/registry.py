"""Prints the part of Vulkan's registry that compute shaders depend on, as a C++17 header.

usage: registry.py vk.xml spirv.h
"""

import re
import sys
import xml.etree.ElementTree as xml
from collections import defaultdict
from pathlib import Path

# Graphics and ray tracing have no use here, and robust access would slow every load.
UNWANTED_WORDS = set(
    """abort attachment barycentric binding capture clip cluster cull depth draw enqueue feedback
    footprint fragment geometry graph heap layer lod mesh micromap motion multi multiview processing
    rasterization ray reorder robust sample shading sparse stencil tensors tessellation tile vertex
    viewport viewports""".split()
)
# Shaders may need these, though no capability says so.
MORE_FEATURES = {
    "maintenance4",
    "pipelineExecutableInfo",
    "pipelineRobustness",
    "scalarBlockLayout",
    "shaderSubgroupExtendedTypes",
    "shaderZeroInitializeWorkgroupMemory",
    "subgroupSizeControl",
    "uniformBufferStandardLayout",
}
CORE_FEATURES = "VkPhysicalDeviceFeatures"
NEWEST_MINOR_VERSION = 3

# The built-in `cooperative` needs what Debian 12's registry lacks.
COOPERATIVE_CAPABILITY = ("CooperativeMatrixKHR", 6022)
COOPERATIVE_MATRICES = """<registry>
  <types><type name="VkPhysicalDeviceCooperativeMatrixFeaturesKHR"
               structextends="VkPhysicalDeviceFeatures2">
    <member values="MATRIX_FEATURES"/><member/>
    <member><name>cooperativeMatrix</name></member>
    <member><name>cooperativeMatrixRobustBufferAccess</name></member>
  </type></types>
  <extensions>
    <extension name="VK_KHR_cooperative_matrix" number="507" type="device" supported="vulkan">
      <require>
        <enum name="MATRIX_FEATURES" offset="0"/>
        <type name="VkPhysicalDeviceCooperativeMatrixFeaturesKHR"/>
      </require>
    </extension>
  </extensions>
  <spirvextensions><spirvextension name="SPV_KHR_cooperative_matrix">
    <enable extension="VK_KHR_cooperative_matrix"/>
  </spirvextension></spirvextensions>
  <spirvcapabilities><spirvcapability name="CooperativeMatrixKHR">
    <enable feature="cooperativeMatrix"/>
  </spirvcapability></spirvcapabilities>
</registry>"""


def is_wanted(name: str) -> bool:
    words = re.findall(r"[A-Z]?[a-z]+", name)
    return UNWANTED_WORDS.isdisjoint(word.lower() for word in words)


def values(root: xml.Element, path: str, attribute: str) -> set[str]:
    return {node.attrib[attribute] for node in root.findall(f"{path}[@{attribute}]")}


def usable_extensions(root: xml.Element) -> dict[str, xml.Element]:
    return {
        node.attrib["name"]: node
        for node in root.findall("extensions/extension[@type='device']")
        if "vulkan" in node.attrib["supported"].split(",")
        and not {"deprecatedby", "obsoletedby", "platform"} & node.attrib.keys()
        and is_wanted(node.attrib["name"])
    }


def structure_types(root: xml.Element) -> dict[str, int]:
    numbers = {}
    for owner in root.findall("feature") + root.findall("extensions/extension"):
        for node in owner.findall("require/enum[@offset]"):
            block = int(node.get("extnumber") or owner.attrib["number"]) - 1
            numbers[node.attrib["name"]] = 10**9 + 1000 * block + int(node.attrib["offset"])
    return numbers


def feature_tables(root: xml.Element) -> tuple[list[str], list[str]]:
    """The rows of feature structures, and those of the extensions to enable."""
    extensions = usable_extensions(root)
    aliases = {node.get("name"): node.get("alias") for node in root.findall("types/type[@alias]")}
    owners = defaultdict(list)
    minor_versions = {}
    for extension, owner in extensions.items():
        for name in values(owner, "require/type", "name"):
            owners[aliases.get(name, name)].append(extension)
    for owner in root.findall("feature"):
        minor = int(owner.attrib["number"][2:])
        if "vulkan" in owner.attrib["api"].split(",") and minor <= NEWEST_MINOR_VERSION:
            minor_versions.update(dict.fromkeys(values(owner, "require/type", "name"), minor))

    named = values(root, "spirvcapabilities/*/enable", "feature") | MORE_FEATURES
    enabled = values(root, "*/*/enable", "extension") & extensions.keys()
    numbers = structure_types(root)
    rows = []
    for struct in root.findall("types/type[member]"):
        name = struct.attrib["name"]
        members = [member.findtext("name", "") for member in struct.findall("member")]
        if name == CORE_FEATURES:
            kept = [one if one in named and is_wanted(one) else "-" for one in members]
            rows.append(f'{{0, 0, "", "{" ".join(kept)}"}}')
        extends_features = CORE_FEATURES + "2" in struct.get("structextends", "")
        # A version's own structure only repeats those that it took in.
        if not extends_features or re.search(r"Vulkan(\d|SC)", name):
            continue
        kept = [one if is_wanted(one) else "-" for one in members[2:]]
        if named.isdisjoint(kept) and enabled.isdisjoint(owners[name]):
            continue
        if owners[name] or name in minor_versions:
            enabled.update(owners[name])
            number = numbers[struct[0].attrib["values"]]
            rows.append(
                f'{{{number}, {minor_versions.get(name, 99)}, '
                f'"{" ".join(owners[name])}", "{" ".join(kept)}"}}'
            )
    for extension in sorted(enabled):
        node = extensions[extension]
        needs = re.findall(r"\w+", node.get("depends") or node.get("requires") or "")
        enabled.update(extensions.keys() & needs)
    return rows, [f'"{name}"' for name in sorted(enabled)]


def alternatives(node: xml.Element) -> str:
    """What a device needs for it, any one being enough. Empty if Vulkan 1.1 has it."""
    features, others = [], []
    for way in node.findall("enable"):
        if version := way.get("version"):
            if version[-1] <= "1":
                return ""
            others.append(f"Vulkan 1.{version[-1]}")
        elif extension := way.get("extension"):
            others.append(extension)
        elif way.get("value", "").startswith("VK_SUBGROUP"):
            features.append(way.attrib["value"])
        else:
            features.append(way.get("feature") or way.attrib["member"])
    return " or ".join(dict.fromkeys(features or others))


def table(kind: str, name: str, rows: list[str]) -> str:
    lines = "".join(f"    {row},\n" for row in rows)
    return f"inline constexpr std::array<{kind}, {len(rows)}> {name}{{{{\n{lines}}}}};\n"


def main() -> None:
    root = xml.parse(sys.argv[1]).getroot()
    found = re.findall(r"SpvCapability(\w+) = (\d+)", Path(sys.argv[2]).read_text())
    numbers = {name: int(number) for name, number in [*found, COOPERATIVE_CAPABILITY]}
    if root.find("*/spirvextension[@name='SPV_KHR_cooperative_matrix']") is None:
        root.extend(xml.fromstring(COOPERATIVE_MATRICES))
    structs, extensions = feature_tables(root)
    capabilities = [
        f'{{{numbers[node.attrib["name"]]}, "{node.get("name")}", "{alternatives(node)}"}}'
        for node in root.findall("*/spirvcapability")
        if node.attrib["name"] in numbers
    ]
    spirv_extensions = [
        f'{{0, "{node.get("name")}", "{alternatives(node)}"}}'
        for node in root.findall("*/spirvextension")
    ]
    print(f"""// Made from Vulkan's registry, vk.xml. Lists are separated by spaces.
#pragma once

#include <array>
#include <string_view>

namespace vkdrift::registry {{

struct FeatureStruct {{
  int type;  // 0 for {CORE_FEATURES}
  unsigned minor_version;  // from which it is core
  const char* extensions;
  const char* members;  // "-" for one that stays off
}};

struct Requirement {{
  unsigned capability;
  std::string_view name;
  std::string_view any_of;  // joined by " or "
}};

{table("FeatureStruct", "feature_structs", structs)}
{table("const char*", "extensions", extensions)}
{table("Requirement", "capabilities", capabilities)}
{table("Requirement", "spirv_extensions", spirv_extensions)}
}}  // namespace vkdrift::registry""")


if __name__ == "__main__":
    main()
