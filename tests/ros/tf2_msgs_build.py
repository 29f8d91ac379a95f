"""Builds tf2_msgs/TFMessage, which has no wheel, with ROS's own generators: tf2_msgs_build.py DIR.

Put DIR on PYTHONPATH to use it. `rosidl generate` cannot do this, because the wheels register each
of its plugins twice.
"""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy
from rosidl_adapter.msg import convert_msg_to_idl
from rosidl_generator_c.cli import GenerateC
from rosidl_generator_py.cli import GeneratePython
from rosidl_generator_type_description.cli import HashTypeDescription
from rosidl_typesupport_c.cli import GenerateCTypesupport
from rosidl_typesupport_fastrtps_c.cli import GenerateFastRTPSCTypesupport
from rosidl_typesupport_introspection_c.cli import GenerateIntrospectionCTypesupport

PREFIX = Path(sys.prefix)
USED = ("geometry_msgs", "std_msgs", "builtin_interfaces")
SUPPORTS = ["rosidl_typesupport_fastrtps_c", "rosidl_typesupport_introspection_c"]


def generate(package):
    (package / "msg").mkdir(parents=True)
    (package / "msg/TFMessage.msg").write_text("geometry_msgs/TransformStamped[] transforms\n")
    convert_msg_to_idl(package, "tf2_msgs", Path("msg/TFMessage.msg"), package / "msg")
    includes = [PREFIX / "share" / one for one in USED]
    given = ("tf2_msgs", [f"{package}:msg/TFMessage.idl"], includes, package)
    GenerateC("c").generate(*given, HashTypeDescription("hash").generate_type_hashes(*given))
    GenerateCTypesupport("c", typesupport_implementations=SUPPORTS).generate(*given)
    GenerateFastRTPSCTypesupport("fastrtps").generate(*given)
    GenerateIntrospectionCTypesupport("introspection").generate(*given)
    GeneratePython("py", typesupport_implementations=["rosidl_typesupport_c"]).generate(*given)


def compile_to(package):
    """All of it goes in one library, with a stub for each name that ROS loads it by."""
    folders = [package.parent, *(PREFIX / "include").iterdir(), PREFIX / "include"]
    folders += [numpy.get_include(), sysconfig.get_path("include")]
    libraries = [path for one in USED for path in PREFIX.glob(f"lib/lib{one}__*.so")]
    libraries += [PREFIX / f"lib/lib{one}.so" for one in (*SUPPORTS, "rosidl_typesupport_c")]
    built = package / "tf2_msgs_s__rosidl_typesupport_c.so"
    sources = [*package.rglob("*.c"), *package.rglob("*.cpp")]
    command = ["cc", "-shared", "-fPIC", "-w", "-o", built, *(f"-I{one}" for one in folders)]
    subprocess.run(
        [*command, *sources, *libraries, "-lstdc++", f"-Wl,-soname,{built.name}"], check=True
    )
    names = [f"libtf2_msgs__{one}.so" for one in SUPPORTS]
    for name in names:
        flags = f"-Wl,--no-as-needed,-soname,{name},-rpath,{package}"
        subprocess.run(["cc", "-shared", flags, "-o", package / name, built], check=True)
    # A running process cannot add to its library path, but finds a loaded library by its name.
    loads = "".join(f"ctypes.CDLL({str(package / name)!r})\n" for name in names)
    (package / "__init__.py").write_text(f"import ctypes\n{loads}")


if __name__ == "__main__":
    os.environ["AMENT_PREFIX_PATH"] = str(PREFIX)
    generate(package := Path(sys.argv[1]).resolve() / "tf2_msgs")
    compile_to(package)
