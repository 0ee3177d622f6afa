import verifiers.v1 as vf


class Calculator(vf.Toolset[vf.ToolsetConfig]):
    TOOL_PREFIX = "calculator"

    @vf.tool
    def plus(self, left: int, right: int) -> str:
        """Add two numbers."""
        return str(left + right)


if __name__ == "__main__":
    Calculator.run()
