# The `records` dataset. In each domain no value belongs to two attributes, and one is a number.
# `cue` matches a value outside the list, so that an invented one is checked too.
sources: 1500

domains:
  people:
    names: [Anna, Ben, Clara, David, Elena, Felix, Grace, Hugo, Iris, Jonas, Karen, Leo, Maria,
      Noah, Olivia, Peter, Rosa, Simon, Tina, Victor, Wendy, Oscar, Nina, Martin, Julia, Henry]
    description: "{name} is {age} years old, lives in {city} and works as {a_job}."
    request: Give {name}'s age, city and job.
    attributes:
      city:
        values: [Paris, Rome, Berlin, Madrid, Oslo, Vienna, Lisbon, Dublin, Cairo, Tokyo, Boston,
          Denver, Chicago, Seattle, Toronto, London, Athens, Prague, Lima, Miami, Dallas, Warsaw]
        cue: (?:lives|living|resides|based) in ((?:[A-Z][a-z]+ ?)+\b)
        facts: ["{name} lives in {city}.", "{name}'s home is in {city}."]
        questions: ["Where does {name} live?", "Which city is {name}'s home?"]
      job:
        values: [baker, nurse, pilot, lawyer, teacher, farmer, dentist, painter, plumber, chef,
          doctor, waiter, tailor, banker, singer, driver, engineer, writer, architect, actor]
        cue: works as an? ([a-z]+)(?=[.,]| and| in)
        facts: ["{name} works as {a_job}.", "{name} is {a_job}."]
        questions: ["What is {name}'s job?", "What does {name} do for a living?"]
      age:
        range: [21, 79]
        facts: ["{name} is {age} years old.", "{name} is aged {age}."]
        questions: ["How old is {name}?", "What is {name}'s age?"]

  shops:
    names: [Acorn, Beacon, Comet, Delta, Ember, Falcon, Granite, Harbor, Juniper, Lotus, Maple,
      Nova, Orbit, Pioneer, Quartz, Summit, Titan, Vertex, Willow, Zenith]
    description: "{name} sells {product}, is based in {country} and opened in {year}."
    request: Give {name}'s product, country and opening year.
    attributes:
      product:
        values: [shoes, books, bicycles, cheese, lamps, watches, toys, coffee, carpets, flowers,
          guitars, hats, bread, soap, candles, cameras, tea, jewelry, furniture, clothes]
        cue: sells ([a-z]+)(?=[.,]| and| in)
        facts: ["{name} sells {product}.", "{name} is a shop for {product}."]
        questions: ["What does {name} sell?", "What can you buy at {name}?"]
      country:
        values: [France, Spain, Italy, Japan, Brazil, Canada, Kenya, Norway, Peru, India, Egypt,
          Poland, Mexico, Greece, Sweden, China, Germany, Ireland]
        cue: (?:based|located) in (?:the )?((?:[A-Z][a-z]+ ?)+\b)
        facts: ["{name} is based in {country}.", "{name} is located in {country}."]
        questions: ["Where is {name} based?", "In which country is {name}?"]
      year:
        range: [1950, 2019]
        facts: ["{name} opened in {year}.", "{name} was founded in {year}."]
        questions: ["When did {name} open?", "In which year was {name} founded?"]

  pets:
    names: [Bella, Max, Luna, Rocky, Daisy, Milo, Coco, Buddy, Molly, Toby, Ziggy, Pepper, Rex,
      Lola, Bruno, Nala, Otis, Poppy]
    description: "{name} is {a_animal} that eats {food} and weighs {weight} pounds."
    request: Give {name}'s species, food and weight.
    attributes:
      animal:
        values: [dog, cat, rabbit, goat, pig, goose, sheep, duck, fox, monkey, turtle, parrot,
          horse, otter]
        facts: ["{name} is {a_animal}.", "{name} is a pet {animal}."]
        questions: ["What kind of animal is {name}?", "What species is {name}?"]
      food:
        values: [apples, carrots, rice, corn, beans, bananas, oats, grapes, potatoes, eggs, peas,
          nuts, lettuce, pears, meat]
        cue: eats ([a-z]+)(?=[.,]| and)
        facts: ["{name} eats {food}.", "{name} is fed {food}."]
        questions: ["What does {name} eat?", "What is {name} fed?"]
      weight:
        range: [10, 95]
        facts: ["{name} weighs {weight} pounds.", "{name}'s weight is {weight} pounds."]
        questions: ["How much does {name} weigh?", "What is {name}'s weight?"]
