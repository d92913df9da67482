"""The platforms that there are packages for, as each ecosystem names them."""

from dataclasses import dataclass

OLDEST_GLIBC = (2, 17)


@dataclass(frozen=True)
class Platform:
    # Node's `process.platform` and `process.arch`.
    os: str
    cpu: str
    # On Linux, `{glibc}` stands for the version that the binary needs.
    wheel_tag: str

    @property
    def npm_name(self) -> str:
        return f"asklsp-{self.os}-{self.cpu}"

    @property
    def program(self) -> str:
        return "asklsp.exe" if self.os == "win32" else "asklsp"


# By Rust's target. The versions of macOS are the oldest that Rust builds for by default.
PLATFORMS = {
    "x86_64-unknown-linux-gnu": Platform("linux", "x64", "manylinux_{glibc}_x86_64"),
    "aarch64-unknown-linux-gnu": Platform("linux", "arm64", "manylinux_{glibc}_aarch64"),
    "x86_64-apple-darwin": Platform("darwin", "x64", "macosx_10_12_x86_64"),
    "aarch64-apple-darwin": Platform("darwin", "arm64", "macosx_11_0_arm64"),
    "x86_64-pc-windows-msvc": Platform("win32", "x64", "win_amd64"),
    "aarch64-pc-windows-msvc": Platform("win32", "arm64", "win_arm64"),
}
