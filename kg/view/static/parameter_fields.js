// The editor's fields for the parameters of a query, and the values that they suggest.

const PARAMETER_PLACEHOLDERS = { who: "a login or a name", repo: "owner/name", other: "owner/name", operator: "gather", pr: "name#123", since: "2024-01-01" };
const values = Object.fromEntries(new URLSearchParams(location.search));
const latestSuggestions = new LatestRequest();

function parameterNames() {
  const code = queryBox.text.replace(/"(?:[^"\\\n]|\\.)*"|<[^<>\s]*>|#.*/g, "");
  return [...new Set(code.match(/\$\w+/g))].map((token) => token.slice(1));
}

async function suggest(name, list) {
  const controller = latestSuggestions.start();
  await typingPause();
  try {
    const choices = await askServer("suggestions", { name, text: values[name] ?? "" }, { controller, quiet: true });
    list.replaceChildren(...choices.map((choice) => element("option", choice)));
  } catch (error) {
    if (!(error instanceof RequestError)) throw error; // A later keystroke has stopped it, or Run will say what is wrong.
  }
}

function showParameterFields() {
  const takes = queryBox.text.match(/^# Takes: (.*)$/m)?.[1].split(" ") ?? [];
  byId("parameters").replaceChildren(...parameterNames().map((name) => {
    const list = element("datalist", { id: `suggestions-${name}` });
    const input = element("input", {
      id: `parameter-${name}`,
      className: "field",
      ariaLabel: name,
      value: values[name] ?? "",
      required: takes.includes(name),
      autocomplete: "off",
      placeholder: takes.includes(`[${name}]`) ? "optional" : PARAMETER_PLACEHOLDERS[name] ?? "",
      onfocus: () => suggest(name, list),
      oninput: () => {
        values[name] = input.value;
        input.ariaInvalid = "false";
        suggest(name, list);
      },
    });
    input.setAttribute("list", list.id);
    return element("label", {}, name, input, list);
  }));
}

// Mark the field of one parameter as wrong, or none.
function markParameter(name) {
  for (const input of byId("parameters").querySelectorAll("input")) input.ariaInvalid = String(input.ariaLabel === name);
}

// What a parameter may have meant, as buttons. One fills in its value, and calls `retry`.
function choiceList(name, choices, retry) {
  const button = ({ value, label }) => element("button", {
    className: "link",
    onclick: () => {
      values[name] = value;
      showParameterFields();
      retry();
    },
  }, label);
  return element("ul", { className: "choices" }, ...choices.map((choice) => element("li", {}, button(choice))));
}
