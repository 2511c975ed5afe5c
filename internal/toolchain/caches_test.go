package toolchain

import (
	"os/user"
	"testing"
)

func TestJavasHomeIsTheAccountsUnlessAnOptionSetsIt(t *testing.T) {
	account, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ everyJVM, launcher, want string }{
		{"-Xmx1g", "-Duser.homepage=/a", account.HomeDir},
		{"-Duser.home=relative", "", account.HomeDir},
		{`-Xmx1g -Duser.home="/a b" -ea`, "", "/a b"},
		{"-Duser.home=/a -Duser.home='/b'", "", "/b"},
		{"-Duser.home=/a", "-Duser.home=/b -ea", "/b"},
	} {
		t.Setenv("JAVA_TOOL_OPTIONS", c.everyJVM)
		t.Setenv("MAVEN_OPTS", c.launcher)
		t.Setenv("JDK_JAVA_OPTIONS", "")
		t.Setenv("_JAVA_OPTIONS", "")
		if got := javaHome("/elsewhere", "MAVEN_OPTS"); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
