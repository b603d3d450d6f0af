# Generated records. domains.py describes the fields.
# In a pattern, {2-90} is a number, {a|b} is a choice, and <name> is one of the macros.
# In a clause, {it} is the record and {x} is the value. A flag's first choice affirms it.
# A quarter of the domains, and of each list outside them, is the test's alone.
macros:
  date: "{2021-2027}-{01-12}-{01-28}"
  time: "{06-22}:{00|10|15|20|30|40|45|50}"
  currency: "{$|€|£}"
  person: >-
    {Amara|Bruno|Chen|Dalia|Emil|Farah|Greta|Hugo|Ines|Jonas|Keiko|Liam|Maya|Nikhil|Olga|Pablo|Rosa|Samir|Tessa|Victor}
    {Abbott|Banerjee|Costa|Dubois|Eriksen|Fischer|Gomez|Hassan|Ito|Jensen|Kim|Larsen|Mwangi|Nolan|Ortiz|Park|Rossi|Silva|Torres|Weber}
  city: "{Lisbon|Denver|Osaka|Leeds|Nairobi|Lyon|Perth|Austin|Gdansk|Quito|Turin|Calgary|Pune|Bergen|Porto|Seattle|Accra|Graz|Busan|Dublin}"
  firm: "{Alder|Brightway|Corvid|Dunmore|Evergreen|Fenwick|Granite|Helix|Ionic|Juniper|Kestrel|Lumen} {Group|Works|Partners|Systems|Supply}"
  word: "{Aurora|Basalt|Cedar|Delta|Ember|Fjord|Garnet|Harbor|Indigo|Jasper|Kite|Lotus|Maple|Nova|Onyx|Pico|Quartz|Ridge|Sable|Tundra}"
clauses: ["the {label} of {it} is {x}", "for {it}, the {label} is {x}", "the {label} listed for {it} is {x}",
  "the records give {x} as the {label} of {it}", "I see {x} as the {label} for {it}", "{x} is the {label} of {it}",
  "the data puts the {label} of {it} at {x}", "the entry for {it} shows the {label} as {x}"]
questions: ["Tell me the {labels} of {it}.", "Can you check the {labels} for {it}?", "I need the {labels} of {it}.",
  "Look up {it} and give me the {labels}.", "What do you have as the {labels} of {it}?", "{labels} for {it}?",
  "Please confirm the {labels} of {it}.", "Could you find the {labels} for {it}, please?",
  "Regarding {it}: what about the {labels}?", "Remind me of the {labels} of {it}.",
  "A customer is asking for the {labels} of {it}.", "Report the {labels} on file for {it}."]
overviews: ["Tell me about {it}.", "Describe {it}.", "What do we know about {it}?", "Give me a quick update on {it}.",
  "Write a line or two on {it}.", "Anything I should know about {it}?", "Sum up {it} for a customer.",
  "What does the data say about {it}?", "Share a few details of {it}.", "I'm curious about {it}.",
  "Brief me on {it}, please.", "Put the entry for {it} into words."]
surveys: ["Compare {both}.", "How do {both} differ?", "Tell me about {both}.", "Go through some of the {plural}.",
  "Give me an overview of the {plural}.", "Set {both} side by side.", "What stands out among these {plural}?",
  "I am looking at {both}. What should I know?"]
snippets:
  Write SQL that gets {field} for {name} from a table `{table}`.: "```sql\nSELECT {field}\nFROM {table}\nWHERE {key} = '{name}';\n```"
  These are in a Python list `{table}`. Print {field} for {name}.: "```python\nfor row in {table}:\n    if row[\"{key}\"] == \"{name}\":\n        print(row[\"{field}\"])\n```"
  How do I pick {name} out of an array `{table}` in JavaScript?: "Use `find`:\n\n```js\nconst match = {table}.find((item) => item.{key} === \"{name}\");\n```"
  Give me a jq filter for {field} of {name}.: "```sh\njq '.[] | select(.{key} == \"{name}\") | .{field}'\n```"
  Sort this by {field} with pandas. It is in `df`.: "```python\nresult = df.sort_values(\"{field}\")\nprint(result.head())\n```"
  Write a function that lists every {field}.: "```python\ndef collect(rows):\n    \"\"\"Return one value per row.\"\"\"\n    return [row[\"{field}\"] for row in rows]\n```"
  Count the rows of `{table}` by {field} in SQL.: "This query does it:\n\n```sql\nSELECT {field}, COUNT(*) AS total\nFROM {table}\nGROUP BY {field};\n```"
  Which shell command finds {name} in {table}.txt?: "Run `grep -n \"{name}\" {table}.txt`."
domains:
  orders:
    key: [order id, "{A|K|R|T}-{1000-9999}"]
    subject: order {}
    fields:
      total: ["<currency>{12-900}.{10-99}", "{it} comes to {x}", "the bill for {it} is {x}"]
      delivery date: ["<date>", "{it} is due to arrive on {x}", "you can expect {it} on {x}"]
      carrier: ["{DHL|UPS|FedEx|Royal Mail|DPD|USPS}", "{it} ships with {x}", "{x} is handling {it}"]
      item count: ["{2-14}", "{it} contains {x} items", "there are {x} items in {it}"]
      destination: ["<city>", "{it} is going to {x}", "{it} is addressed to {x}"]
    flags:
      paid: ["{it} {has|has not|hasn't} been paid", "we {have|have not|haven't} received payment for {it}"]
      refundable: ["{it} {is|is not|isn't} refundable", "you {can|cannot|can't} get a refund on {it}"]
  flights:
    key: [flight, "{LX|QF|BA|UA|KL}{100-999}"]
    subject: flight {}
    fields:
      departure time: ["<time>", "{it} leaves at {x}", "{it} takes off at {x}"]
      gate: ["{A|B|C|D}{1-40}", "{it} boards at gate {x}", "go to gate {x} for {it}"]
      destination: ["<city>", "{it} flies to {x}", "{it} lands in {x}"]
      baggage allowance: ["{15-40} {kg|lb}", "{it} allows {x} of baggage", "you may check {x} on {it}"]
      fare: ["<currency>{59-980}", "a seat on {it} costs {x}", "{it} is priced at {x}"]
    flags:
      delayed: ["{it} {is|is not|isn't} delayed", "there is {a|no} delay on {it}"]
      meal included: ["{it} {includes|does not include|doesn't include} a meal", "you {will|will not|won't} get a meal on {it}"]
  employees:
    key: [name, "<person>"]
    subject: "{}"
    fields:
      department: ["{Finance|Legal|Marketing|Engineering|Sales|Logistics}", "{it} works in {x}", "{it} is on the {x} team"]
      start date: ["<date>", "{it} has a contract that starts on {x}", "the first working day for {it} is {x}"]
      manager: ["<person>", "{it} reports to {x}", "{x} manages {it}"]
      salary: ["<currency>{31-140},{1-9}00", "{it} earns {x}", "{it} is paid {x}"]
      leave balance: ["{2-30} {days|hours}", "{it} has {x} of leave left", "{it} can still take {x} off"]
    flags:
      remote: ["{it} {works|does not work|doesn't work} remotely", "{it} {is|is not|isn't} a remote employee"]
      first aid trained: ["{it} {has|has no} first aid training", "{it} {is|is not} trained in first aid"]
  laptops:
    key: [model, "<word> {11-17}"]
    subject: the {}
    fields:
      price: ["<currency>{349-999}", "{it} sells for {x}", "{it} will cost you {x}"]
      storage: ["{2|4|8|16|64|128|256|512} {GB|TB}", "{it} has {x} of storage", "{it} stores {x}"]
      battery life: ["{4-22} hours", "{it} runs for {x} on a charge", "one charge keeps {it} going for {x}"]
      warranty: ["{2-9} {months|years}", "{it} is guaranteed for {x}", "the warranty on {it} lasts {x}"]
      maker: ["<firm>", "{it} is made by {x}", "{x} builds {it}"]
    flags:
      in stock: ["{it} is {in|out of|not in} stock", "we {have|do not have|don't have} {it} in stock"]
      touchscreen: ["{it} {has a|has no|lacks a} touchscreen", "{it} comes {with|without} a touchscreen"]
  hotels:
    key: [hotel, "<word> {Lodge|Inn|Suites|Palace}"]
    subject: the {}
    fields:
      nightly rate: ["<currency>{45-480}", "{it} charges {x} a night", "a night at {it} is {x}"]
      check-in time: ["<time>", "check-in at {it} opens at {x}", "{it} lets guests check in at {x}"]
      beach distance: ["{2-30} {km|miles}", "{it} is {x} from the beach", "the beach lies {x} from {it}"]
      room count: ["{12-340}", "{it} has {x} rooms", "there are {x} rooms at {it}"]
      city: ["<city>", "{it} is in {x}", "you will find {it} in {x}"]
    flags:
      pets allowed: ["{it} {allows|does not allow|doesn't allow} pets", "pets {are|are not|aren't} welcome at {it}"]
      pool: ["{it} has {a|no} pool", "there {is|isn't} a pool at {it}"]
  prescriptions:
    key: [prescription, "RX{10000-99999}"]
    subject: prescription {}
    fields:
      dose: ["{5|10|20|25|40|50|75|100|250} {mg|ml|mcg}", "{it} is for a dose of {x}", "{it} calls for {x} per dose"]
      duration: ["{2-12} {days|weeks|months}", "{it} runs for {x}", "treatment under {it} lasts {x}"]
      prescriber: ["Dr <person>", "{it} was written by {x}", "{x} signed {it}"]
      refill count: ["{2-8}", "{it} has {x} refills", "you get {x} refills with {it}"]
      expiry date: ["<date>", "{it} expires on {x}", "the last valid day for {it} is {x}"]
    flags:
      insured: ["{it} {is|is not|isn't} covered by insurance", "insurance {covers|does not cover} {it}"]
      ready: ["{it} {is|is not|isn't} ready", "the pharmacy {has|does not have} {it} ready"]
  servers:
    key: [host, "{web|db|cache|auth|mail}-{01-60}"]
    subject: server {}
    fields:
      cpu load: ["{3-98}%", "{it} is at {x} CPU load", "CPU load on {it} stands at {x}"]
      latency: ["{4-400} {ms|seconds}", "{it} responds in {x}", "requests to {it} take {x}"]
      version: ["v{1-9}.{0-20}.{0-9}", "{it} runs {x}", "{x} is installed on {it}"]
      owner: ["<person>", "{it} belongs to {x}", "{x} is responsible for {it}"]
      port: ["{1024-9999}", "{it} listens on port {x}", "connect to {it} on port {x}"]
    flags:
      backed up: ["{it} {is|is not|isn't} backed up", "there is {a|no} backup of {it}"]
      encrypted: ["{it} is {encrypted|unencrypted|not encrypted}", "{it} {uses|does not use} encryption"]
  invoices:
    key: [invoice, "INV-{200-989}"]
    subject: invoice {}
    fields:
      amount: ["<currency>{1-48},{100-999}", "{it} is for {x}", "{it} amounts to {x}"]
      due date: ["<date>", "{it} falls due on {x}", "{it} must be settled by {x}"]
      client: ["<firm>", "{it} is billed to {x}", "{x} is the client on {it}"]
      tax rate: ["{4-25}%", "{it} is taxed at {x}", "{x} tax applies to {it}"]
      contact: ["<person>", "ask {x} about {it}", "{it} names {x} as the contact"]
    flags:
      approved: ["{it} {has|has not|hasn't} been approved", "{it} {was|was not|wasn't} approved"]
      disputed: ["{it} is {disputed|undisputed|not disputed}", "there is {a|no} dispute over {it}"]
  courses:
    key: [course, "{BIO|HIS|MAT|ART|ECO} {101-499}"]
    subject: course {}
    fields:
      teacher: ["<person>", "{it} is taught by {x}", "{x} teaches {it}"]
      credit count: ["{2-12}", "{it} is worth {x} credits", "you earn {x} credits for {it}"]
      weekday: ["{Monday|Tuesday|Wednesday|Thursday|Friday}", "{it} meets every {x}", "{it} takes place on {x}"]
      exam date: ["<date>", "the exam for {it} is on {x}", "{it} ends with an exam on {x}"]
      room: ["{100-480}", "{it} is held in room {x}", "head to room {x} for {it}"]
    flags:
      required: ["{it} {is|is not|isn't} required", "you {have|do not have|don't have} to take {it}"]
      recorded: ["{it} {is|is not} recorded", "there are {recordings|no recordings} of {it}"]
  apartments:
    key: [address, "{2-180} <word> {Street|Road|Lane}"]
    subject: the flat at {}
    fields:
      monthly rent: ["<currency>{1-3},{100-950}", "{it} rents for {x} a month", "{it} costs {x} per month"]
      floor area: ["{30-900} {square metres|square feet}", "{it} measures {x}", "{it} offers {x} of space"]
      bedroom count: ["{2-6}", "{it} has {x} bedrooms", "there are {x} bedrooms in {it}"]
      move-in date: ["<date>", "you can move into {it} on {x}", "{it} becomes free on {x}"]
      agent: ["<person>", "{x} is the agent for {it}", "{it} is listed by {x}"]
    flags:
      furnished: ["{it} is {furnished|unfurnished|not furnished}", "{it} comes {with|without} furniture"]
      balcony: ["{it} has {a|no} balcony", "{it} {does|does not|doesn't} have a balcony"]
  tickets:
    key: [ticket, "#{3000-9999}"]
    subject: ticket {}
    fields:
      assignee: ["<person>", "{it} is assigned to {x}", "{x} is working on {it}"]
      priority: ["{low|medium|critical}", "{it} has {x} priority", "{it} is ranked as {x}"]
      opening date: ["<date>", "{it} was opened on {x}", "{it} dates from {x}"]
      estimate: ["{2-16} {minutes|hours|days}", "{it} should take {x}", "we estimate {x} for {it}"]
      customer: ["<firm>", "{it} was raised by {x}", "{it} comes from {x}"]
    flags:
      resolved: ["{it} is {resolved|unresolved|not resolved}", "we {have|have not|haven't} resolved {it}"]
      escalated: ["{it} {was|was not|was never} escalated", "{it} {has|hasn't} been escalated"]
  weather stations:
    key: [station, "<city>"]
    subject: the {} station
    fields:
      temperature: ["{2-39}{°C|°F}", "{it} reads {x}", "the thermometer at {it} shows {x}"]
      wind speed: ["{3-70} {km/h|mph|knots}", "{it} measures winds of {x}", "the wind at {it} blows at {x}"]
      humidity: ["{20-98}%", "{it} reports {x} humidity", "humidity at {it} is {x}"]
      rainfall: ["{2-60} {mm|cm|inches}", "{it} recorded {x} of rain", "{x} of rain fell at {it}"]
      update time: ["<time>", "{it} was updated at {x}", "the latest reading from {it} came at {x}"]
    flags:
      storm warning: ["{it} has {a|no} storm warning", "a storm warning {is|is not} in force at {it}"]
      staffed: ["{it} is {staffed|unstaffed|not staffed}", "{it} {has|has no} staff"]
  recipes:
    key: [recipe, "{lentil|pumpkin|mushroom|tomato|leek|bean} {soup|pie|stew|curry|bake}"]
    subject: the {}
    fields:
      cooking time: ["{12-95} minutes", "{it} cooks for {x}", "allow {x} to cook {it}"]
      serving count: ["{2-12}", "{it} serves {x} people", "{it} makes {x} portions"]
      oil quantity: ["{2-6} {teaspoons|tablespoons|cups}", "{it} needs {x} of oil", "add {x} of oil to {it}"]
      calorie count: ["{180-890}", "{it} has {x} calories", "there are {x} calories in {it}"]
      author: ["<person>", "{it} is by {x}", "{x} came up with {it}"]
    flags:
      contains nuts: ["{it} {contains|contains no|does not contain} nuts", "{it} is made {with|without} nuts"]
      freezable: ["{it} {can|cannot|can't} be frozen", "you {can|should not} freeze {it}"]
  plans:
    key: [plan, "<word> {Basic|Plus|Pro|Max}"]
    subject: the {} plan
    fields:
      monthly fee: ["<currency>{4-89}.{49|95|99}", "{it} costs {x} a month", "you pay {x} monthly for {it}"]
      data limit: ["{2-200} {MB|GB|TB}", "{it} includes {x} of data", "data on {it} is capped at {x}"]
      trial length: ["{2-30} {days|weeks}", "you can try {it} for {x}", "{it} starts with a trial of {x}"]
      seat count: ["{2-50}", "{it} covers {x} users", "{it} comes with {x} seats"]
      renewal date: ["<date>", "{it} renews on {x}", "the next renewal of {it} is on {x}"]
    flags:
      phone support: ["{it} {includes|excludes|does not include} phone support", "you {get|don't get} phone support with {it}"]
      roaming: ["roaming {is|is not|isn't} part of {it}", "{it} {supports|doesn't support} roaming"]
  cars:
    key: [plate, "{KT|BN|LM|WX}{10-79} {ARD|PLO|ZEN|MKV}"]
    subject: car {}
    fields:
      mileage: ["{11-160},{100-999} {km|miles}", "{it} has done {x}", "the odometer of {it} shows {x}"]
      model year: ["{2008-2025}", "{it} is a {x} model", "{it} dates from model year {x}"]
      colour: ["{red|blue|black|white|green|yellow}", "{it} is {x}", "{it} is painted {x}"]
      service date: ["<date>", "{it} is booked for a service on {x}", "the service for {it} is on {x}"]
      location: ["<city>", "{it} is parked in {x}", "you can collect {it} in {x}"]
    flags:
      automatic: ["{it} {is|is not|isn't} an automatic", "{it} {has an|has no} automatic gearbox"]
      damaged: ["{it} is {damaged|undamaged|not damaged}", "{it} shows {some|no} damage"]
  events:
    key: [event, "<word> {Summit|Festival|Fair|Forum}"]
    subject: the {}
    fields:
      date: ["<date>", "{it} takes place on {x}", "{it} is set for {x}"]
      start time: ["<time>", "{it} begins at {x}", "{it} kicks off at {x}"]
      host: ["<firm>", "{it} is hosted by {x}", "{x} puts on {it}"]
      capacity: ["{80-950}", "{it} has room for {x} guests", "{it} admits {x} people"]
      speaker: ["<person>", "{x} speaks at {it}", "{it} features a talk by {x}"]
    flags:
      sold out: ["{it} {is|is not|isn't} sold out", "{it} {has|has not} sold out"]
      streamed: ["{it} {will|will not|won't} be streamed", "there is {a|no} stream of {it}"]
